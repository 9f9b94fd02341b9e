package generic

import (
	"context"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
)

func (r *objectResource[M, T]) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	defer r.nameWarnings(&resp.Diagnostics, &req.State.Raw)
	private := session.Private(ctx, resp.Private, &resp.Diagnostics)
	h, err := r.hold(ctx, r.respelled(ctx, req.State.Raw), private)
	if err != nil {
		resp.Diagnostics.Append(session.Explain(err)...)
		return
	}
	h.state = r.withChanges(h.state)
	r.Identity.set(ctx, resp.Identity, h.key)

	gone := false
	r.Refresh(ctx, req, resp, func(client cluster.Client) error {
		c, err := r.compare(ctx, client, h)
		if err != nil {
			return err
		}
		gone = c.object == nil
		if !gone {
			h = r.refreshed(ctx, h, c)
			resp.Diagnostics.Append(session.Warnings(r.refreshWarnings(h, c)...)...)
			err = r.refreshLeftovers(ctx, client, &h)
		}
		return err
	})
	if gone {
		resp.State.RemoveResource(ctx)
		// The plan of the create gets this private state, and must not pass for that of a replacement.
		private.DropHolder()
		r.Ledger.Gone(h.thing)
		return
	}
	resp.State.Raw = h.state
	r.NoteHeld(private, r.heldThing(ctx, h.state, h.key))
	private.SetObject(h.OfObject)
}

// refreshed brings the state and the record up to date with an object that exists.
func (r *objectResource[M, T]) refreshed(ctx context.Context, h held, c liveComparison[T]) held {
	hasDigest := c.contentIsWriteOnly && h.Contents.Exists()
	// Without a digest, the mark stays until a write: nothing else remembers that the contents are not ours.
	staysOutdated := h.Outdated && c.contentIsWriteOnly && !hasDigest
	h.Outdated = c.rewritten() || staysOutdated
	if !h.Outdated && !hasDigest {
		h.Contents = r.contentsDigest(ctx, h.state, c.object.Value)
	}
	h.state, h.LastSeen = c.observed, c.object.Stamp
	if h.Outdated {
		// The state's secret may no longer be Nomad's. Without it, Terraform plans the repair itself, and heeds ignore_changes.
		h.state = r.shape().withoutSecrets(h.state)
	}
	h.Stranded, h.Expired = r.isStranded(ctx, h.state), r.hasExpired(h.state, time.Now())
	h.ListVersion = r.listVersionOf(ctx, h.state, c.object)
	return h
}

func (t *objectType[M, T]) refreshWarnings(h held, c liveComparison[T]) (warnings []*notice.Notice) {
	if c.object.Unconfirmed != nil {
		warnings = append(warnings, t.onlyElsewhere(h.name))
	}
	warnings = append(warnings, t.ownWarning(c.object.Value))
	if h.Stranded {
		warnings = append(warnings, t.stranded(h.name, h.state))
	}
	return warnings
}

// ownWarning is nil if the type has none to give.
func (t *objectType[M, T]) ownWarning(live T) *notice.Notice {
	if t.Reports.Warn == nil {
		return nil
	}
	return t.Reports.Warn(live)
}
