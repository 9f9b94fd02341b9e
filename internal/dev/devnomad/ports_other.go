//go:build !linux

package devnomad

func reserve(int) (bool, error) { return true, nil }
