package store

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
)

// What CSI volumes and host volumes share.

// Nomad gives a plugin up to two minutes. To hang up sooner and ask again could make it work twice at once.
const pluginTime = 2 * time.Minute

// A Capability is a way in which jobs may use a volume.
type Capability struct{ AccessMode, AttachmentMode string }

// An Obstacle is a change that Nomad would refuse or ignore.
type Obstacle struct {
	// Reason continues the argument's name.
	Argument, Reason string
	// Replaces means that the change asks for another volume, and is no mistake.
	Replaces bool
}

type obstacles []Obstacle

func (o *obstacles) refuse(changed bool, argument, format string, args ...any) {
	if changed {
		*o = append(*o, Obstacle{Argument: argument, Reason: fmt.Sprintf(format, args...)})
	}
}

func (o *obstacles) fixed(argument, before, after string) {
	o.refuse(before != after, argument, "cannot be changed from %q", before)
}

func (o *obstacles) replace(changed bool, argument string) {
	if changed {
		*o = append(*o, Obstacle{argument, "is part of what the volume is", true})
	}
}

// sizeRange are what a volume was asked to have, and has.
type sizeRange struct{ least, most, actual Size }

func (o *obstacles) shrinking(before, after sizeRange) {
	o.refuse(after.least < before.least, "capacity_min", "cannot go below %s: a volume does not shrink", before.least)
	o.refuse(after.most != before.most && after.most > 0 && after.most < before.actual, "capacity_max",
		"cannot go below the volume's size of %s", before.actual)
}

func checkCapabilities(capabilities []Capability) error {
	if len(capabilities) == 0 {
		return errors.New("a volume needs at least one capability block")
	}
	return nil
}

// A Claim is an allocation that uses a volume. It has only its ID once Nomad has collected it.
type Claim struct{ ID, JobID, NodeID, DesiredStatus, ClientStatus string }

func (c Claim) ended() bool {
	return !slices.Contains([]string{api.AllocClientStatusPending, api.AllocClientStatusRunning, api.AllocClientStatusUnknown},
		c.ClientStatus)
}

func (c Claim) String() string {
	switch {
	case c.JobID == "":
		return fmt.Sprintf("allocation %s (which no longer exists)", c.ID)
	case !c.ended() && c.DesiredStatus != api.AllocDesiredStatusRun:
		return fmt.Sprintf("allocation %s (of job %q, told to stop, on node %s)", c.ID, c.JobID, c.NodeID)
	}
	return fmt.Sprintf("allocation %s (of job %q, %s, on node %s)", c.ID, c.JobID, c.ClientStatus, c.NodeID)
}

// Claims are all of one volume.
type Claims []Claim

func (c Claims) String() string {
	var names []string
	for _, claim := range c {
		names = append(names, claim.String())
	}
	return strings.Join(names, ", ")
}

// Lasting are those of allocations that nobody has told to stop.
func (c Claims) Lasting() Claims {
	return slices.DeleteFunc(slices.Clone(c), func(claim Claim) bool {
		return claim.ended() || claim.DesiredStatus != api.AllocDesiredStatusRun
	})
}

// A reason is a sentinel error in other words.
type reason struct {
	text string
	kind error
}

func because(kind error, format string, args ...any) error {
	return reason{fmt.Sprintf(format, args...), kind}
}

func (r reason) Error() string { return r.text }
func (r reason) Unwrap() error { return r.kind }

// blockedUpdate is worth another try only if each claim is on its way out.
func (c Claims) blockedUpdate(what string) error {
	if lasting := c.Lasting(); len(lasting) > 0 {
		return fmt.Errorf("Nomad does not change %s while the volume is in use, by %s. Stop the job, and apply again", what, lasting)
	}
	return because(cluster.ErrNotReady, "Nomad does not change %s while the volume is in use, by %s.", what, c)
}

// turns let the resources of one apply work on a thing one at a time.
type turns[T any] struct{ byName sync.Map }

type turn[T any] struct {
	sync.Mutex
	// notes are what one leaves for the next.
	notes T
}

func (t *turns[T]) take(client cluster.Client, name string) *turn[T] {
	type key struct {
		cluster *cluster.Cluster
		name    string
	}
	stored, _ := t.byName.LoadOrStore(key{client.Cluster(), name}, &turn[T]{})
	ours, _ := stored.(*turn[T])
	ours.Lock()
	return ours
}
