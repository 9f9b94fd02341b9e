package provider

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

func textValues(list []string) []attr.Value {
	values := make([]attr.Value, len(list))
	for i, text := range list {
		values[i] = types.StringValue(text)
	}
	return values
}

func textList(list []string) types.List {
	return types.ListValueMust(types.StringType, textValues(list))
}

func textSet(list []string) types.Set {
	return types.SetValueMust(types.StringType, textValues(slices.Compact(slices.Sorted(slices.Values(list)))))
}

func textMapValue(entries map[string]string) types.Map {
	values := make(map[string]attr.Value, len(entries))
	for key, text := range entries {
		values[key] = types.StringValue(text)
	}
	return types.MapValueMust(types.StringType, values)
}

func parseDuration(text string) (time.Duration, error) {
	duration, err := time.ParseDuration(text)
	if err != nil || duration < 0 {
		return 0, errors.New(`must be a duration, such as "90s" or "10m"`)
	}
	return duration, nil
}

type isDuration struct{}

func (isDuration) Description(context.Context) string         { return "must be a duration" }
func (isDuration) MarkdownDescription(context.Context) string { return "must be a duration" }

func (isDuration) ValidateString(_ context.Context, req validator.StringRequest, resp *validator.StringResponse) {
	if req.ConfigValue.IsNull() || req.ConfigValue.IsUnknown() {
		return
	}
	if _, err := parseDuration(req.ConfigValue.ValueString()); err != nil {
		resp.Diagnostics.AddAttributeError(req.Path, "Invalid duration", req.Path.String()+" "+err.Error()+".")
	}
}
