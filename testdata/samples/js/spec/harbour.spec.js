require("../suite").harbour(describe, it);
