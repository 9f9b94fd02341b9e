package devnomad

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"syscall"
)

// portLocks stays open, and so locked, until the process ends.
var portLocks = sync.OnceValues(func() (*os.File, error) {
	return os.OpenFile(filepath.Join(os.TempDir(), fmt.Sprintf("devnomad-ports-%d", os.Getuid())),
		os.O_CREATE|os.O_WRONLY|syscall.O_NOFOLLOW, 0o600)
})

// reserve keeps the tests of other packages off the port, by a lock on the byte at that offset.
func reserve(port int) (bool, error) {
	file, err := portLocks()
	if err != nil {
		return false, err
	}
	return syscall.FcntlFlock(file.Fd(), syscall.F_SETLK, &syscall.Flock_t{Type: syscall.F_WRLCK, Start: int64(port), Len: 1}) == nil, nil
}
