package provider

import (
	"context"
	"os"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// logsAreOff is set once, before the first call.
var logsAreOff bool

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
		paceCollector()
	}
}

// withoutLoggers is for the calls that come once or more for each resource. The framework copies the loggers' fields for each
// value that it visits, and keeps each call's context until the process ends.
func withoutLoggers[Req, Resp any](ctx context.Context, call func(context.Context, Req) (Resp, error), req Req) (Resp, error) {
	if !logsAreOff {
		return call(ctx, req)
	}
	bare, cancel := context.WithCancel(context.Background())
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	return call(bare, req)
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

func (w wrapper) ValidateResourceConfig(
	ctx context.Context, req *tfprotov6.ValidateResourceConfigRequest,
) (*tfprotov6.ValidateResourceConfigResponse, error) {
	return withoutLoggers(ctx, w.Server.ValidateResourceConfig, req)
}

func (w wrapper) ValidateDataResourceConfig(
	ctx context.Context, req *tfprotov6.ValidateDataResourceConfigRequest,
) (*tfprotov6.ValidateDataResourceConfigResponse, error) {
	return withoutLoggers(ctx, w.Server.ValidateDataResourceConfig, req)
}

func (w wrapper) ReadDataSource(ctx context.Context, req *tfprotov6.ReadDataSourceRequest) (*tfprotov6.ReadDataSourceResponse, error) {
	return withoutLoggers(ctx, w.Server.ReadDataSource, req)
}
