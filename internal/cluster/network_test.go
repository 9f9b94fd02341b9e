package cluster

import (
	"net"
	"net/url"
	"os"
	"syscall"
	"testing"
)

func TestNetworkFailure_HasTheSameWordsOnEachSystem(t *testing.T) {
	nomad := &target{name: "nomad", host: "nomad", base: url.URL{Host: "nomad"}}
	for cause, want := range map[syscall.Errno]string{
		syscall.ECONNREFUSED: "nomad refuses the connection", 10061: "nomad refuses the connection",
		syscall.ECONNRESET: "nomad closed the connection before it had answered", 10054: "nomad closed the connection before it had answered",
	} {
		if got := nomad.networkFailure(&net.OpError{Op: "dial", Err: os.NewSyscallError("connect", cause)}, false); got.Cause != want {
			t.Errorf("%d: got %q, want %q", cause, got.Cause, want)
		}
	}
}
