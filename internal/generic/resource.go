package generic

import (
	"context"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// objectResource is the generic resource.
type objectResource[M, T any] struct {
	session.Connected
	*objectType[M, T]
}

// The framework finds all but the first by type assertion, so a misspelt method would only go missing.
var _ interface {
	resource.Resource
	resource.ResourceWithConfigure
	resource.ResourceWithIdentity
	resource.ResourceWithImportState
	resource.ResourceWithModifyPlan
	resource.ResourceWithMoveState
	resource.ResourceWithUpgradeState
} = &objectResource[struct{}, struct{}]{}

func (r *objectResource[M, T]) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = typePrefix + r.Name
	// An update makes such an object again on a new cluster, under a new ID.
	resp.ResourceBehavior.MutableIdentity = r.Identity.assigned
}

func (r *objectResource[M, T]) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = r.schema()
}

func (r *objectResource[M, T]) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	resp.IdentitySchema = r.Identity.schema(strings.NewReplacer("_", " ", "acl", "ACL", "csi", "CSI").Replace(r.Name))
}

func (r *objectResource[M, T]) MoveState(context.Context) []resource.StateMover {
	if r.Formerly != "" {
		return AdoptState(typePrefix+r.Name, typePrefix+r.Formerly)
	}
	return AdoptState(typePrefix + r.Name)
}

func (r *objectResource[M, T]) UpgradeState(context.Context) map[int64]resource.StateUpgrader {
	return upgraders(r.schema())
}

// held is an object as the state holds it.
type held struct {
	state tftypes.Value
	key   store.ObjectKey
	// name is how messages speak of it.
	name   string
	thing  ledger.Thing
	holder ledger.Holder
	record
}

func (r *objectResource[M, T]) hold(ctx context.Context, state tftypes.Value, private session.Private) (h held, err error) {
	h.state = r.shape().withDefaults(state)
	if r.Repair != nil {
		if h.state, err = r.edit(ctx, h.state, r.Repair); err != nil {
			return h, err
		}
	}
	if h.key, err = r.keyOf(ctx, h.state); err != nil {
		return h, err
	}
	h.name, h.thing, h.holder = r.Store.Describe(h.key), r.heldThing(ctx, h.state, h.key), session.HolderOf(ctx, private)
	h.record, err = readRecord(ctx, private, state)
	return h, err
}

func (h held) marks() marks {
	return marks{blind: h.blind, guarding: h.holder.Guarding, outdated: h.outdated, expired: h.Expired, stranded: h.Stranded}
}

// A liveComparison is a held object beside the live one.
type liveComparison[T any] struct {
	evidence
	object *store.Object[T]
	// observed is the state as a refresh would leave it, and changes are the arguments that this would alter.
	observed tftypes.Value
	changes  []string
}

func (r *objectResource[M, T]) compare(ctx context.Context, client cluster.Client, h held) (c liveComparison[T], err error) {
	c.marks, c.seen, c.assigned, c.indexChangesOnClaim = h.marks(), h.LastSeen, r.Identity.assigned, r.Storage != nil
	c.object, err = r.Store.Get(ctx, client, h.key)
	if err == nil && c.object == nil && h.neverShown {
		c.object, err = store.GetElsewhere(ctx, client, r.Store, h.key)
	}
	if err != nil || c.object == nil {
		return c, err
	}
	c.observed, err = r.observe(ctx, h.state, c.object)
	c.changes = r.differences(ctx, c.observed, h.state)
	c.live, c.differs, c.contentIsWriteOnly = &c.object.Stamp, len(c.changes) > 0, r.contentIsWriteOnly(ctx, h.state)
	c.sameContents = r.hasContents(h.record, c.object.Value)
	return c, err
}

func (r *objectResource[M, T]) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	defer nameWarnings(&resp.Diagnostics, r.Name, &req.State.Raw)
	h, err := r.hold(ctx, r.respelled(ctx, req.State.Raw), req.Private)
	if resp.Diagnostics.Append(session.Explain(err)...); err != nil {
		return
	}
	h.state = r.withChanges(h.state)
	resp.State.Raw = h.state
	r.Identity.set(ctx, resp.Identity, h.key)
	r.Refresh(ctx, req, resp, func(client cluster.Client) error {
		c, err := r.compare(ctx, client, h)
		switch {
		case err != nil:
			return err
		case c.object == nil:
			resp.State.RemoveResource(ctx)
			return nil
		}
		// Without a digest, the mark stays until a write: nothing else remembers that the contents are not ours.
		if h.outdated = c.rewritten() || c.contentIsWriteOnly && h.outdated && !h.Contents.kept(); h.outdated && !c.differs {
			resp.Diagnostics.Append(session.Warnings(writtenOutside(h.name))...)
		}
		if c.object.Unconfirmed != nil {
			resp.Diagnostics.Append(session.Warnings(onlyElsewhere(h.name))...)
		}
		if r.Warn != nil {
			resp.Diagnostics.Append(session.Warnings(r.Warn(c.object.Value))...)
		}
		if !h.outdated && (!h.Contents.kept() || !c.contentIsWriteOnly) {
			h.Contents = r.contentsDigest(ctx, h.state, c.object.Value)
		}
		if h.Stranded = r.isStranded(ctx, r.Session, c.observed); h.Stranded {
			resp.Diagnostics.Append(session.Warnings(stranded(h.name, c.observed))...)
		}
		resp.State.Raw, h.LastSeen, h.Expired = c.observed, c.object.Stamp, r.hasExpired(c.observed, time.Now())
		h.ListVersion = r.listVersionOf(ctx, c.observed, c.object)
		return nil
	})
	if resp.State.Raw.IsNull() {
		// The plan of the create gets this private state, and must not pass for that of a replacement.
		resp.Diagnostics.Append(resp.Private.SetKey(ctx, session.HolderKey, nil)...)
		r.Ledger.Gone(h.thing)
		return
	}
	resp.Diagnostics.Append(r.NoteHeld(ctx, resp.Private, r.heldThing(ctx, resp.State.Raw, h.key))...)
	resp.Diagnostics.Append(h.write(ctx, resp.Private)...)
}

// ImportState reads the object itself: a refresh that cannot see Nomad would let one into the state that may not exist.
func (r *objectResource[M, T]) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	given, err := r.Identity.imported(req)
	if err != nil {
		resp.Diagnostics.Append(session.Explain(session.Titled("Invalid import ID", err))...)
		return
	}
	blank := tfvalue.WithMembers(r.shape().blank(resp.State.Raw.Type()), r.Identity.members(given))
	resp.State.Raw = tfvalue.WithoutUnknowns(blank)
	if resp.Deferred = r.DeferIfUnknown(req.ClientCapabilities.DeferralAllowed); resp.Deferred != nil {
		return
	}
	live, err := r.find(ctx, blank, given)
	if err == nil {
		resp.State.Raw, err = r.imported(ctx, blank, live)
	}
	if resp.Diagnostics.Append(session.Explain(err)...); err == nil {
		r.Identity.set(ctx, resp.Identity, live.Key)
		resp.Diagnostics.Append(session.WriteHolder(ctx, resp.Private, ledger.Importer())...)
		resp.Diagnostics.Append(record{Adopted: true}.write(ctx, resp.Private)...)
	}
}

func (r *objectResource[M, T]) imported(ctx context.Context, blank tftypes.Value, live *store.Object[T]) (tftypes.Value, error) {
	state, err := r.absorb(ctx, blank, live.Value)
	return r.withMetadata(r.shape().withDefaults(state), live), err
}

// find looks where a configuration with these arguments would put the object, and then under the very name given.
func (r *objectResource[M, T]) find(ctx context.Context, blank tftypes.Value, given store.ObjectKey) (*store.Object[T], error) {
	key, err := r.keyOf(ctx, blank)
	if err != nil {
		return nil, err
	}
	live, err := r.Store.Get(ctx, r.Cluster.ForPlan(), key)
	if err == nil && live == nil && key != given {
		live, _ = r.Store.Get(ctx, r.Cluster.ForPlan(), given) // Nomad may not even have a route for it.
	}
	if err == nil && live == nil {
		err = notice.New("Cannot import a non-existent object", "Nomad has no %s. Check the import's ID or identity.", r.Store.Describe(key))
	}
	return live, err
}
