//go:build !linux

package devnomad

import "syscall"

func endWithParent() *syscall.SysProcAttr { return nil }

func killDescendants(int) {}

func unmountUnder(string) {}
