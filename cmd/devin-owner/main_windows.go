// Command devin-owner needs Unix's process groups and locks. On Windows it only says so.
package main

import (
	"fmt"
	"os"
)

func main() {
	fmt.Fprintln(os.Stderr, "devin-owner needs Linux or macOS; on Windows, run it in WSL.")
	os.Exit(2)
}
