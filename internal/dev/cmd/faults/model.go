package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/lab"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

// A walk takes random steps, each a saved plan and its apply, and checks the six promises after each.
type walk struct {
	*tfcli.Workspace
	modelConfig
	nomad *devnomad.Agent
	proxy *devnomad.Proxy
	// floors are the counts that the autoscaler has set on preserved groups.
	floors map[string]int
	// proofs tell each thing from a successor of its name.
	proofs  map[string]string
	steps   int
	history []string
}

func randomWalks(ctx context.Context, l *lab.Lab, random *rand.Rand) (string, error) {
	walks, steps, refused := size(8, 1), size(50, 25), 0
	for range walks {
		err := l.Within(func(l *lab.Lab) error {
			w, err := newWalk(ctx, l, random)
			for i := 0; i < steps && err == nil; i++ {
				var s *step
				s, err = w.step(ctx, i == 0)
				if err == nil && s.refused() {
					refused++
					err = w.followAdvice(s)
				}
			}
			if err == nil {
				err = w.converge(ctx)
			}
			if err != nil && w != nil {
				return fmt.Errorf("%w\nThe steps:\n%s", err, strings.Join(w.history, "\n"))
			}
			return err
		})
		if err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("%d steps, in %d of which the provider refused something; no promise was broken", walks*steps, refused), nil
}

func newWalk(ctx context.Context, l *lab.Lab, random *rand.Rand) (w *walk, err error) {
	w = &walk{modelConfig: modelConfig{random: random}, floors: map[string]int{}, proofs: map[string]string{}}
	for i := range 3 {
		w.add(i == 0)
	}
	for _, typeName := range thingTypes {
		w.addThing(typeName)
	}
	w.nomad, err = l.Agent(ctx, devnomad.Options{Client: true, ACL: true})
	if err != nil {
		return nil, err
	}
	_, err = w.nomad.API.ACLPolicies().Upsert(&api.ACLPolicy{Name: modelPolicy, Rules: `node { policy = "read" }`}, nil)
	if err != nil {
		return nil, err
	}
	w.proxy, err = l.Proxy(w.nomad)
	if err != nil {
		return nil, err
	}
	w.Workspace, err = l.Workspace(w.proxy.Address, "")
	if err != nil {
		return nil, err
	}
	w.Env = append(w.Env, "NOMAD_TOKEN="+devnomad.RootToken)
	return w, nil
}

func (w *walk) note(format string, args ...any) {
	w.history[len(w.history)-1] += "; " + fmt.Sprintf(format, args...)
}

// step with calm makes no edit and no trouble.
func (w *walk) step(ctx context.Context, calm bool) (*step, error) {
	w.steps++
	w.history = append(w.history, fmt.Sprint(w.steps))
	s := &step{config: &w.modelConfig, floors: w.floors, unseen: map[string]bool{}}
	for _, j := range w.jobs {
		j.waits = false
	}
	unedited := w.clone()
	if !calm {
		w.draw(s)
	}
	w.note("%v replace=%q blind=%t failing=%t", w.ids(), s.replaced, s.blind, s.dependentFails)
	err := lab.InTurn(
		func() error { return w.meddle(s, !calm && w.chance(2), s.blind) },
		func() error { return w.deployAsCI(!calm && w.chance(2)) },
		func() error { return w.plan(ctx, s) })
	if err != nil {
		return s, err
	}
	if s.plan == nil {
		w.note("the plan was refused, and the edits undone")
		err = s.checkRefusedPlan(&unedited)
		w.modelConfig = unedited
		return s, err
	}
	err = lab.InTurn(
		func() error { return w.meddle(s, !calm && w.chance(3), true) },
		func() error { return w.deployAsCI(!calm && w.chance(2)) },
		func() error { return w.apply(ctx, s) },
		s.check,
		func() error { return w.checkThings(s) })
	if err == nil && !s.succeeded {
		err = w.dropDeposedTwins(ctx)
	}
	if err == nil && s.succeeded && len(s.unseen) == 0 && !s.blind {
		_, err = w.Run(ctx, tfcli.PlanNothing...)
	}
	return s, err
}

// draw makes the step's edits, and chooses its trouble.
func (w *walk) draw(s *step) {
	for range w.random.IntN(3) {
		w.note("%s", w.edit())
	}
	if j := pick(w.random, w.jobs); w.chance(4) {
		s.replaced = "nomad_job." + j.name
	}
	s.outage, s.dependentFails = w.chance(7), w.chance(4)
	s.blind = s.outage || w.chance(7)
	if s.blind && !s.outage {
		w.note("unknown endpoint")
		w.endpoint++
	}
}

// meddle does what an autoscaler or a colleague does. With unseen, the plan does not get to see it.
func (w *walk) meddle(s *step, now, unseen bool) error {
	if !now {
		return nil
	}
	id, draw, count := pick(w.random, w.ids()), w.random.IntN(8), 4+w.random.IntN(20)
	live, err := w.nomad.Job("", id)
	if err != nil || live == nil || *live.Stop {
		return err
	}
	if unseen {
		s.unseen[id] = true
	}
	switch draw {
	case 0:
		w.note("outside edit of %s, unseen=%t", id, unseen)
		live.Priority = new(*live.Priority + 1)
		_, _, err = w.nomad.API.Jobs().Register(live, nil)
	case 1, 2:
		w.note("outside stop of %s, purge=%t unseen=%t", id, draw == 2, unseen)
		delete(w.floors, id)
		_, _, err = w.nomad.API.Jobs().Deregister(id, draw == 2, nil)
	default:
		w.note("scale %s to %d, unseen=%t", id, count, unseen)
		w.floors[id], err = count, w.nomad.Scale(id, scaledGroup, count)
	}
	return err
}

// plan leaves the step without one if the provider refuses it.
func (w *walk) plan(ctx context.Context, s *step) (err error) {
	if err := w.Write("main.tf", w.hcl(w.steps, w.proxy.Address)); err != nil {
		return err
	}
	s.state, err = w.State()
	if err != nil {
		return err
	}
	s.atPlan, err = w.liveJobs()
	if err != nil {
		return err
	}
	if s.outage {
		w.proxy.Down()
		defer func() { err = errors.Join(err, w.proxy.Up()) }()
	}
	args := []string{"plan", "-out=saved"}
	if s.replaced != "" {
		args = append(args, "-replace="+s.replaced)
	}
	s.output, err = w.Run(ctx, args...)
	switch {
	case err != nil && s.refused():
		s.after = s.atPlan
		return nil
	case err != nil:
		return fmt.Errorf("a plan needs no cluster, and takes what the cluster accepts: %w", err)
	}
	s.plan, err = w.ShowPlan(ctx, "saved")
	return err
}

func (w *walk) apply(ctx context.Context, s *step) (err error) {
	if s.dependentFails {
		defer os.Remove(filepath.Join(w.Dir, "fail"))
		if err := w.Write("fail", ""); err != nil {
			return err
		}
	}
	s.before, err = w.liveJobs()
	if err != nil {
		return err
	}
	output, applyErr := w.Run(ctx, "apply", "saved")
	s.output, s.succeeded = s.output+output, applyErr == nil
	w.note("succeeded=%t", s.succeeded)
	s.after, err = w.liveJobs()
	return errors.Join(err, ctx.Err())
}

func (w *walk) liveJobs() (map[string]*api.Job, error) {
	listed, _, err := w.nomad.API.Jobs().List(nil)
	jobs := map[string]*api.Job{}
	for _, stub := range listed {
		jobs[stub.ID], err = w.nomad.Job("", stub.ID)
		if err != nil {
			break
		}
	}
	return jobs, err
}

// followAdvice is for the refusal that a new plan does not lift: it stops a job that is in the way of its own replacement.
func (w *walk) followAdvice(s *step) (err error) {
	if strings.Contains(s.output, "Error: One resource would") {
		// The job is another resource's, and the step has undone its edits.
		return nil
	}
	for _, match := range inTheWay.FindAllStringSubmatch(flatten(s.output), -1) {
		w.note("stop %s, as advised", match[1])
		_, _, stopErr := w.nomad.API.Jobs().Deregister(match[1], false, nil)
		err = errors.Join(err, stopErr)
	}
	return err
}

// converge allows one calm apply for what it takes to learn of a refusal, and two more.
func (w *walk) converge(ctx context.Context) error {
	for attempt := 1; ; attempt++ {
		s, err := w.step(ctx, true)
		switch {
		case err != nil || s.succeeded:
			return err
		case attempt == 3:
			return fmt.Errorf("the configuration does not converge:\n%s", s.output)
		}
		if err := w.followAdvice(s); err != nil {
			return err
		}
	}
}
