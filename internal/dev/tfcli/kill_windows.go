package tfcli

import (
	"os/exec"
	"strconv"
)

// Killable gives the function that ends the CLI and its providers, as a crash would.
func Killable(*exec.Cmd) (kill func(pid int)) {
	return func(pid int) { _ = exec.Command("taskkill", "/f", "/t", "/pid", strconv.Itoa(pid)).Run() }
}
