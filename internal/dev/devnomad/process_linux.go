package devnomad

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// endWithParent leaves no agent behind after a panic or a test's time-out.
func endWithParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGINT, Setpgid: true}
}

// killDescendants halts the process first, so that it starts none in their place.
func killDescendants(pid int) {
	_ = syscall.Kill(pid, syscall.SIGSTOP)
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, thread := range threads {
		children, _ := os.ReadFile(thread)
		for field := range strings.FieldsSeq(string(children)) {
			if child, err := strconv.Atoi(field); err == nil {
				killDescendants(child)
				_ = syscall.Kill(child, syscall.SIGKILL)
			}
		}
	}
}

// unmountUnder removes what a killed client has left: as root it mounts each task's secrets.
func unmountUnder(dir string) {
	mounts, _ := os.ReadFile("/proc/self/mounts")
	for line := range strings.Lines(string(mounts)) {
		if point := strings.Fields(line)[1]; strings.HasPrefix(point, dir+"/") {
			_ = syscall.Unmount(point, syscall.MNT_DETACH)
		}
	}
}
