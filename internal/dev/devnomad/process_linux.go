package devnomad

import "syscall"

// endWithParent leaves no agent behind after a panic or a test's time-out.
func endWithParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGINT, Setpgid: true}
}
