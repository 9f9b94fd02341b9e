package store

import (
	"errors"
	"fmt"
	"math"

	"github.com/dustin/go-humanize"
)

// A Size is in bytes. Zero is none.
type Size int64

// ParseSize reads a size as Nomad's CLI does. Its error continues the argument's name.
func ParseSize(text string) (Size, error) {
	if text == "" {
		return 0, nil
	}
	bytes, err := humanize.ParseBytes(text)
	if err != nil || bytes > math.MaxInt64 {
		return 0, errors.New(`must be a size, such as "10GiB" or "500 MB"`)
	}
	return Size(bytes), nil
}

// Rounded is how Nomad and the official provider show a size.
func (s Size) Rounded() string { return humanize.IBytes(uint64(s)) }

// String is exact: ParseSize gives the size back.
func (s Size) String() string {
	bytes := uint64(s)
	for _, text := range []string{
		s.Rounded(), humanize.Bytes(bytes), fmt.Sprintf("%d GiB", s/humanize.GiByte), fmt.Sprintf("%d GB", s/humanize.GByte),
		fmt.Sprintf("%d MiB", s/humanize.MiByte), fmt.Sprintf("%d MB", s/humanize.MByte),
	} {
		if parsed, _ := ParseSize(text); parsed == s {
			return text
		}
	}
	return fmt.Sprintf("%d B", s)
}
