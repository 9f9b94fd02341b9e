package provider

import (
	"context"
	"os"
	"runtime/debug"
	"strings"
)

const (
	gcPercent = 800
	// The collector works harder as the heap nears this, so that large jobspecs do not multiply it.
	softMemoryLimit = 128 << 20
)

// logsAreOff is set once, before the first call.
var logsAreOff bool

// withoutLoggers hides the loggers of a call whose lines nobody reads. The framework copies their fields for each value that it visits.
func withoutLoggers(ctx context.Context) context.Context {
	if logsAreOff {
		return withoutValues{ctx}
	}
	return ctx
}

type withoutValues struct{ context.Context }

func (withoutValues) Value(any) any { return nil }

// TuneProcess spares the work that a large plan otherwise spends most of its time on:
// log lines that the CLI throws away, and garbage collection. The user's own settings win.
func TuneProcess() {
	logsAreOff = !wantsLogs(os.Environ())
	if logsAreOff {
		for _, name := range []string{"TF_LOG_SDK", "TF_LOG_SDK_PROTO", "TF_LOG_SDK_FRAMEWORK", "TF_LOG_PROVIDER_NOMAD"} {
			_ = os.Setenv(name, "off") // The name is valid.
		}
	}
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(gcPercent)
		debug.SetMemoryLimit(softMemoryLimit)
	}
}

func wantsLogs(environment []string) bool {
	for _, variable := range environment {
		name, value, _ := strings.Cut(variable, "=")
		if (strings.HasPrefix(name, "TF_LOG") || name == "TF_ACC_LOG_PATH" || name == "TF_TEMP_LOG_PATH") && value != "" {
			return true
		}
	}
	return false
}
