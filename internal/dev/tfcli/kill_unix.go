//go:build unix

package tfcli

import (
	"os/exec"
	"syscall"
)

// Killable prepares a command that has yet to start. The function that it gives ends the CLI and its providers, as a crash would.
func Killable(command *exec.Cmd) (kill func(pid int)) {
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return func(pid int) { _ = syscall.Kill(-pid, syscall.SIGKILL) }
}
