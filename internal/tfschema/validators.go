package tfschema

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// ParseDuration refuses a negative one. Its error continues the argument's name.
func ParseDuration(text string) (time.Duration, error) {
	duration, err := time.ParseDuration(text)
	if err != nil || duration < 0 {
		return 0, errors.New(`must be a duration, such as "90s" or "10m"`)
	}
	return duration, nil
}

// IsDuration is ParseDuration as a validator.
var IsDuration = StringRule("Invalid duration", func(text string) error {
	_, err := ParseDuration(text)
	return err
})

// IsDurationOrEmpty also takes "" for zero, as Nomad does.
var IsDurationOrEmpty = StringRule("Invalid duration", func(text string) error {
	_, err := Duration(types.StringValue(text))
	return err
})

// Duration is zero for an argument that is null or empty.
func Duration(text types.String) (time.Duration, error) {
	return ParseDuration(cmp.Or(text.ValueString(), "0"))
}

// ActionTimeout reads an action's timeout, which may have been unknown when it was validated. It gives 0 only for one that is not set.
func ActionTimeout(text types.String) (time.Duration, error) {
	if text.IsNull() {
		return 0, nil
	}
	timeout, err := ParseDuration(text.ValueString())
	if err != nil {
		return 0, notice.New("Invalid duration", "timeout %v.", err)
	}
	return max(timeout, time.Nanosecond), nil
}

// StringRule makes a validator of a rule whose error continues the argument's name.
func StringRule(summary string, rule func(string) error) validator.String {
	return stringRule{summary, rule}
}

type stringRule struct {
	summary string
	rule    func(string) error
}

func (s stringRule) Description(context.Context) string         { return s.summary }
func (s stringRule) MarkdownDescription(context.Context) string { return s.summary }

func (s stringRule) ValidateString(_ context.Context, req validator.StringRequest, resp *validator.StringResponse) {
	if !tfvalue.IsSet(req.ConfigValue) {
		return
	}
	if err := s.rule(req.ConfigValue.ValueString()); err != nil {
		resp.Diagnostics.AddAttributeError(req.Path, s.summary, fmt.Sprintf("%s %v.", req.Path, err))
	}
}
