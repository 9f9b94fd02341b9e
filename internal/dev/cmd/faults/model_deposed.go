package main

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"
)

// A stateCopy is the current or a deposed copy of a job's resource.
type stateCopy struct {
	Key        json.RawMessage `json:"index_key"`
	Attributes struct{ ID, Drift json.RawMessage }
}

func (c stateCopy) id() string { return strings.Trim(string(c.Attributes.ID), `"`) }

// dropDeposedTwins follows the advice for a replacement that was cut short, and has left the state with one job twice.
func (w *walk) dropDeposedTwins(ctx context.Context) error {
	var state struct {
		Resources []struct {
			Type, Name string
			Instances  []stateCopy
		}
	}
	data, err := os.ReadFile(w.StateFile())
	if err := errors.Join(err, json.Unmarshal(data, &state)); err != nil {
		return err
	}
	for _, resource := range state.Resources {
		byAddress := map[string][]stateCopy{}
		for _, instance := range resource.Instances {
			address := resource.Type + "." + resource.Name
			if instance.Key != nil {
				address += "[" + string(instance.Key) + "]"
			}
			byAddress[address] = append(byAddress[address], instance)
		}
		for address, copies := range byAddress {
			if resource.Type == "nomad_job" && hasTwins(copies) {
				err = errors.Join(err, w.importAgain(ctx, address, copies))
			}
		}
	}
	return err
}

func hasTwins(copies []stateCopy) bool {
	ids := map[string]bool{}
	for _, c := range copies {
		ids[c.id()] = true
	}
	return len(ids) < len(copies)
}

// importAgain also stops each other job that the copies have held, since "state rm" drops them all.
func (w *walk) importAgain(ctx context.Context, address string, copies []stateCopy) error {
	w.note("state rm and import of %s, as advised", address)
	live, err := w.liveJobs()
	if err == nil {
		_, err = w.Run(ctx, "state", "rm", address)
	}
	for id := range live {
		wasHeld := slices.ContainsFunc(copies, func(c stateCopy) bool {
			return c.id() == id || strings.Contains(string(c.Attributes.Drift), `\"`+id+`\"`)
		})
		switch {
		case err != nil, !wasHeld:
		case w.addresses()[id] == address:
			_, err = w.Run(ctx, "import", address, id)
		default:
			_, _, err = w.nomad.API.Jobs().Deregister(id, false, nil)
		}
	}
	return err
}
