package rollout

import (
	"context"
	"errors"
	"maps"
	"net/url"
	"slices"
	"sync"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
)

var errVariablesUnread = errors.New("the job's variables could not be read, so their values could not be hidden")

// A variableKey says where a Nomad variable is. Nomad's list has the first two.
type variableKey struct{ Path, Namespace, Region string }

// learnVariables has to succeed before any output is shown. It passes over the variables that the token may not list or read.
func (l *logReader) learnVariables(ctx context.Context) error {
	if l.knowsVariables {
		return nil
	}
	keys, err := l.variablesOfJob(ctx)
	if err != nil {
		return errVariablesUnread
	}
	variables, errs := make([]api.Variable, len(keys)), make([]error, len(keys))
	var reads sync.WaitGroup
	for i, key := range keys {
		reads.Go(func() {
			variables[i], errs[i] = cluster.Call[api.Variable](ctx, l.nomad.Within(outputTime), cluster.Request{
				Path: "/v1/var/" + key.Path, Namespace: key.Namespace, Region: key.Region,
			})
		})
	}
	reads.Wait()

	var items []string
	for i, err := range errs {
		if err != nil && !errors.Is(err, cluster.ErrNotFound) && !cluster.IsDenied(err) {
			return errVariablesUnread
		}
		items = slices.AppendSeq(items, maps.Values(variables[i].Items))
	}
	l.Scrubber, l.knowsVariables = l.Scrubber.WithSecrets(items), true
	return nil
}

// variablesOfJob takes a computed path for any in its namespace.
func (l *logReader) variablesOfJob(ctx context.Context) ([]variableKey, error) {
	named, prefixes := map[variableKey]bool{}, map[variableKey]bool{}
	for _, use := range l.job.VariableUses() {
		switch {
		case use.IsComputed:
			prefixes[variableKey{"", use.Namespace, use.Region}] = true
		case use.IsPrefix:
			prefixes[variableKey{use.Path, use.Namespace, use.Region}] = true
		default:
			named[variableKey{use.Path, use.Namespace, use.Region}] = true
		}
	}
	for prefix := range prefixes {
		listed, err := cluster.List(ctx, l.nomad.Within(outputTime), cluster.Request{
			Path: "/v1/vars", Namespace: prefix.Namespace, Region: prefix.Region, Query: url.Values{"prefix": {prefix.Path}},
		}, func(key variableKey) string { return key.Path + "@" + key.Namespace })
		if err != nil && !cluster.IsDenied(err) {
			return nil, err
		}
		for _, key := range listed {
			named[variableKey{key.Path, key.Namespace, prefix.Region}] = true
		}
	}
	return slices.Collect(maps.Keys(named)), nil
}
