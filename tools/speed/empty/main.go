// Command empty does nothing. Its start-up time is the speed benchmark's unit.
package main

func main() {}
