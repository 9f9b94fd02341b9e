package provider

import (
	"context"
	"errors"
	"testing"
)

func TestGCPercentFor(t *testing.T) {
	for liveMB, want := range map[uint64]int{0: 800, 8: 800, 28: 300, 56: 100, 100: 50, 4000: 50} {
		if got := gcPercentFor(liveMB << 20); got != want {
			t.Errorf("%d MB: got %d, want %d", liveMB, got, want)
		}
	}
}

func TestWithoutLoggers_KeepsNoValueButEndsWithTheCall(t *testing.T) {
	logsAreOff = true
	t.Cleanup(func() { logsAreOff = false })
	type loggerKey struct{}
	ctx, interrupt := context.WithCancel(context.WithValue(t.Context(), loggerKey{}, "a logger"))
	hasLogger, err := withoutLoggers(ctx, func(ctx context.Context, _ struct{}) (bool, error) {
		interrupt()
		<-ctx.Done()
		return ctx.Value(loggerKey{}) != nil, ctx.Err()
	}, struct{}{})
	if hasLogger || !errors.Is(err, context.Canceled) {
		t.Errorf("got %t and %v", hasLogger, err)
	}
}
