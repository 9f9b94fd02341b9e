package provider

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/lifecycle"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/object"
)

// outdatedKey marks, in private state, an object that has changed in a way that the state cannot show.
const outdatedKey = "outdated"

// A kind describes a resource type whose object Nomad stores whole. T is the object's JSON.
// It gets import, drift detection and the endpoint's four states from objectResource.
type kind[T any] struct {
	typeName string
	// schema leaves out id and modify_index.
	schema func(context.Context) schema.Schema
	// identity are the arguments that id and ref depend on.
	identity []string
	id       func(attributes) string
	fromID   func(id string, state attributes) error
	ref      func(attributes) object.Ref
	encode   func(config attributes) (T, error)
	decode   func(live T, state attributes)

	// emptyIsUnset are arguments for which the official provider stores an empty value when they are omitted.
	emptyIsUnset []string
	// keepPrior may plan a value of the state that means the same as the configuration.
	keepPrior func(config, state, plan attributes)
	// opaque reports whether the state lacks the object's contents, so that any write counts as drift.
	opaque func(state attributes) bool
}

func (k kind[T]) resource() resource.Resource { return &objectResource[T]{kind: k} }

type objectResource[T any] struct {
	lifecycle.Connected
	kind[T]
}

func (r *objectResource[T]) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = r.typeName
}

func (r *objectResource[T]) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = r.schema(ctx)
	resp.Schema.Attributes["id"] = schema.StringAttribute{Computed: true, MarkdownDescription: "The ID, which is also the one for an import."}
	resp.Schema.Attributes["modify_index"] = schema.Int64Attribute{Computed: true, MarkdownDescription: "The Raft index of the last write."}
}

func (r *objectResource[T]) MoveState(context.Context) []resource.StateMover {
	return lifecycle.AdoptState(r.typeName)
}

func (r *objectResource[T]) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if req.Plan.Raw.IsNull() || r.Session == nil {
		return
	}
	resp.Deferred = r.DeferIfUnknown(req.ClientCapabilities.DeferralAllowed)
	planned, err := planOmitted(req, r.emptyIsUnset...)
	if err != nil {
		resp.Diagnostics.Append(lifecycle.Explain(err)...)
		return
	}
	config, state, plan := attributesOf(req.Config.Raw), attributesOf(req.State.Raw), attributesOf(planned)
	if plan.setUnknown("id", "modify_index"); !slices.ContainsFunc(r.identity, plan.unknown) {
		plan.set("id", r.id(plan))
	}
	if r.keepPrior != nil {
		r.keepPrior(config, state, plan)
	}
	for _, name := range r.identity {
		if len(state) > 0 && !plan[name].Equal(state[name]) {
			resp.RequiresReplace.Append(path.Root(name))
		}
	}
	outdated, _ := req.Private.GetKey(ctx, outdatedKey)
	if sameArguments(plan, state) && !lifecycle.IsBlind(ctx, req.Private) && len(outdated) == 0 {
		plan.take(state, "id", "modify_index")
	}
	resp.Plan.Raw = plan.object(planned)
}

func sameArguments(a, b attributes) bool {
	a, b = maps.Clone(a), maps.Clone(b)
	for _, name := range []string{"id", "modify_index", "timeouts"} {
		delete(a, name)
		delete(b, name)
	}
	return maps.EqualFunc(a, b, tftypes.Value.Equal)
}

func (r *objectResource[T]) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	r.Refresh(ctx, req, resp, func(client cluster.Client) error {
		state := attributesOf(req.State.Raw)
		live, err := r.ref(state).Get(ctx, client)
		switch {
		case err != nil:
			return err
		case live == nil:
			resp.State.RemoveResource(ctx)
			return nil
		}
		written := state["modify_index"]
		if err := r.absorb(live, state); err != nil {
			return err
		}
		var mark []byte
		if r.opaque != nil && r.opaque(state) && !written.IsNull() && !written.Equal(state["modify_index"]) {
			state["modify_index"], mark = written, []byte("true")
			resp.Diagnostics.AddWarning("A write-only value was changed outside Terraform", fmt.Sprintf("Apply writes %s again.", r.ref(state).Name))
		}
		resp.State.Raw = state.object(req.State.Raw)
		resp.Diagnostics.Append(resp.Private.SetKey(ctx, outdatedKey, mark)...)
		return nil
	})
}

func (r *objectResource[T]) absorb(live *object.Object, state attributes) error {
	var typed T
	if err := json.Unmarshal(live.JSON, &typed); err != nil {
		return fmt.Errorf("decoding %s: %w", r.ref(state).Name, err)
	}
	r.decode(typed, state)
	state.set("id", r.id(state))
	state.set("modify_index", new(big.Float).SetUint64(live.ModifyIndex))
	return nil
}

func (r *objectResource[T]) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	if err := r.write(ctx, req.Config.Raw, req.Plan.Raw, &resp.State); err != nil {
		resp.Diagnostics.Append(lifecycle.Explain(err)...)
	}
}

func (r *objectResource[T]) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	plan, state := attributesOf(req.Plan.Raw), attributesOf(req.State.Raw)
	needed, err := plan.unknown("modify_index"), error(nil)
	if lifecycle.IsBlind(ctx, req.Private) && sameArguments(plan, state) {
		needed, err = r.missing(ctx, state, &resp.Diagnostics)
	}
	if err == nil && needed {
		err = r.write(ctx, req.Config.Raw, req.Plan.Raw, &resp.State)
		if err == nil {
			resp.Diagnostics.Append(resp.Private.SetKey(ctx, outdatedKey, nil)...)
		}
	}
	if err != nil {
		resp.Diagnostics.Append(lifecycle.Explain(err)...)
		return
	}
	resp.State.Raw = lifecycle.AsPlanned(req.Plan.Raw, resp.State.Raw)
	resp.Diagnostics.Append(lifecycle.ClearBlind(ctx, resp.Private)...)
}

// missing serves a blind plan, which showed no change: it may fill a new cluster, but not undo an edit.
func (r *objectResource[T]) missing(ctx context.Context, state attributes, diagnostics *diag.Diagnostics) (bool, error) {
	ref := r.ref(state)
	live, err := ref.Get(ctx, r.Cluster.ForApply())
	if err != nil || live == nil || ref.BuiltIn && live.CreateIndex == live.ModifyIndex {
		return true, err
	}
	now := maps.Clone(state)
	if err := r.absorb(live, now); err != nil {
		return false, err
	}
	if !sameArguments(now, state) {
		diagnostics.AddWarning("Changed outside Terraform",
			fmt.Sprintf("This plan was made without Nomad and could not show the change, so %s was left as it is. The next plan shows it.", ref.Name))
	}
	return false, nil
}

func (r *objectResource[T]) write(ctx context.Context, config, plan tftypes.Value, state *tfsdk.State) error {
	actual := attributesOf(plan)
	ref := r.ref(actual)
	claim := r.Claims.Lock(ref.Name)
	defer claim.Unlock()
	claim.Take("")

	typed, err := r.encode(attributesOf(config))
	if err != nil {
		return err
	}
	fields, err := json.Marshal(&typed)
	if err != nil {
		return fmt.Errorf("encoding %s: %w", ref.Name, err)
	}
	stored, err := ref.Put(ctx, r.Cluster.ForApply(), fields)
	if err == nil {
		err = r.absorb(stored, actual)
	}
	if err == nil {
		state.Raw = lifecycle.AsPlanned(plan, actual.object(plan))
	}
	return err
}

func (r *objectResource[T]) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	state := attributesOf(req.State.Raw)
	ref := r.ref(state)
	claim := r.Claims.Lock(ref.Name)
	defer claim.Unlock()
	if claim.Taken("") && !ref.BuiltIn {
		resp.Diagnostics.AddWarning("Left in place",
			fmt.Sprintf("Another resource has written %s in this same apply, so it was not deleted. To rename a resource, use a moved block.", ref.Name))
		return
	}
	timeout, err := time.ParseDuration(state.child("timeouts").text("delete"))
	if err != nil {
		timeout = lifecycle.DefaultTimeout
	}
	resp.Diagnostics.Append(r.ExplainDelete(ref.Name, ref.Delete(ctx, r.Cluster.ForApply(), timeout))...)
}

func (r *objectResource[T]) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("id"), req.ID)...)
	if resp.Deferred = r.DeferIfUnknown(req.ClientCapabilities.DeferralAllowed); resp.Deferred != nil {
		return
	}
	state := attributesOf(resp.State.Raw)
	if err := r.fromID(req.ID, state); err != nil {
		resp.Diagnostics.AddError("Invalid import ID", lifecycle.Sentence(err.Error()))
		return
	}
	// A refresh that cannot see Nomad would let an object into the state that may not exist.
	if _, err := r.ref(state).Get(ctx, r.Cluster.ForPlan()); err != nil {
		resp.Diagnostics.Append(lifecycle.Explain(err)...)
		return
	}
	resp.State.Raw = state.object(resp.State.Raw)
}
