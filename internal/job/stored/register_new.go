package stored

import (
	"context"
	"errors"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
)

// RegisterIfAbsent spares a create its first read: Nomad's check-and-set refuses it if there is any job of that name.
// It gives no stored job after that or any other refusal, since a job that is there may need no register. Nor does it after
// a lost answer with a job in sight. The caller then has to read the job, and judge it.
func (c Change) RegisterIfAbsent(ctx context.Context, client cluster.Client) (Registered, error) {
	reply, err := c.send(ctx, client, nil, c.Counts(nil))
	switch {
	case ctx.Err() != nil && cluster.MayHaveLanded(err):
		return c.adoptAfterInterrupt(ctx, client, err)
	case errors.Is(err, cluster.ErrConflict):
		return Registered{}, nil
	case cluster.IsUnavailable(err), cluster.MayHaveLanded(err):
		return Registered{}, c.refusal(err)
	case err != nil, reply == nil:
		return Registered{}, nil
	}
	registered := c.readNew(ctx, client)
	registered.Warnings = c.scrubbed(reply.Warnings)
	return registered, nil
}

// adoptAfterInterrupt lets a job that Nomad has taken reach the state. It may have been there before, so it has to be equal.
func (c Change) adoptAfterInterrupt(interrupted context.Context, client cluster.Client, cause error) (Registered, error) {
	ctx, cancel := cluster.Aftermath(interrupted)
	defer cancel()
	live, _ := Get(ctx, client, c.Key) // The interruption is what gets reported.
	if live.Runs() {
		differences, err := c.Differences(ctx, client, live)
		if err == nil && len(differences) == 0 {
			return Registered{Stored: live, Live: live, MayBeAnothers: true}, nil
		}
	}
	return Registered{}, c.interrupted(cause)
}

// readNew never fails: Nomad has the job, so it has to reach the state.
func (c Change) readNew(ctx context.Context, client cluster.Client) Registered {
	var live *Job
	err := cluster.Poll(ctx, newJobLag, func() (done bool, err error) {
		live, err = Get(ctx, client, c.Key)
		return live != nil, err
	})
	if err != nil {
		return Registered{Stored: c.AsSent(), Live: c.AsSent(), Unconfirmed: true}
	}
	return Registered{Stored: live, Live: live}
}

// AsSent stands in for a job that Nomad has not shown.
func (c Change) AsSent() *Job {
	sent := *c.Job
	sent.Namespace, sent.Region = c.Key.Namespace, c.Key.Region
	return &sent
}
