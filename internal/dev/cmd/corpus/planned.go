package main

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

const savedPlan = "saved.tfplan"

// applyAsPlanned fails unless each value that the plan knew is what the next refresh reads from Nomad.
func (c *comparer) applyAsPlanned(ctx context.Context, workspace *tfcli.Workspace) error {
	create, err := plan(ctx, workspace)
	if err != nil {
		return err
	}
	if _, err := workspace.Run(ctx, "apply", savedPlan); err != nil {
		return err
	}
	next, err := plan(ctx, workspace, "-detailed-exitcode")
	if err != nil {
		return err
	}
	if wrong := misplanned("", create.After, create.AfterUnknown, next.Before); len(wrong) > 0 {
		return fmt.Errorf("the plan and Nomad differ: %.300q", wrong)
	}
	if unknown, _ := create.AfterUnknown.(map[string]any); !strings.Contains(fmt.Sprint(unknown["task_groups"]), "true") {
		c.foreseen++
	}
	return nil
}

func plan(ctx context.Context, workspace *tfcli.Workspace, flags ...string) (*tfjson.Change, error) {
	if _, err := workspace.Run(ctx, append([]string{"plan", "-out", savedPlan}, flags...)...); err != nil {
		return nil, err
	}
	shown, err := workspace.ShowPlan(ctx, savedPlan)
	if err != nil {
		return nil, err
	}
	return shown.ResourceChanges[0].Change, nil
}

// misplanned walks three values of Terraform's JSON at once.
func misplanned(path string, planned, unknown, stored any) (wrong []string) {
	plannedFields, storedFields, unknownFields := fields(planned), fields(stored), fields(unknown)
	_, isList := planned.([]any)
	switch {
	case unknown == true:
	case len(plannedFields) == 0 || isList && len(plannedFields) != len(storedFields):
		if !reflect.DeepEqual(planned, stored) {
			wrong = append(wrong, fmt.Sprintf("%s: planned %v, stored %v", path, planned, stored))
		}
	default:
		for name := range storedFields {
			if _, both := plannedFields[name]; !both {
				plannedFields[name] = nil
			}
		}
		for name, value := range plannedFields {
			wrong = append(wrong, misplanned(path+"."+name, value, unknownFields[name], storedFields[name])...)
		}
	}
	slices.Sort(wrong)
	return wrong
}

// fields takes a list's positions for names.
func fields(value any) map[string]any {
	all, _ := value.(map[string]any)
	if list, isList := value.([]any); isList {
		all = map[string]any{}
		for i, element := range list {
			all[strconv.Itoa(i)] = element
		}
	}
	return all
}
