require("../suite").heights(describe, it);
