// Package lifecycle holds what every type does alike: the session, blind marks, diagnostics,
// and the generic resource and data source. It knows nothing of jobs.
package session

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
)

// DefaultTimeout bounds a wait for which the user has set no limit.
const DefaultTimeout = 5 * time.Minute

// A Session is one provider configuration. It serves one plan or one apply, or under terraform test all those of a file.
// It turns the cluster's four states into what Terraform is told, for every type alike.
type Session struct {
	Cluster *cluster.Cluster
	// FailUnreachable and ForgetUnreachable say what a refresh and a delete make of an outage.
	FailUnreachable, ForgetUnreachable bool
	// Applying is true only of an apply. It is false too where the CLI gives no sign of one.
	Applying bool

	Ledger ledger.Ledger

	// Searched has the types that this plan has looked for strays of.
	Searched sync.Map

	// goneNodes has, for each node that a volume is on, a func that reports whether it is gone.
	goneNodes sync.Map
	triggers  triggers

	lists SharedLists[*store.Catalog, store.ObjectKey, store.ListVersion]
	// listedThings counts those that have been looked for in any shared list.
	listedThings atomic.Int64

	// warned has each part of the cluster whose outage has been reported. The empty one is all of it.
	warned                                    sync.Map
	warnedOfLogin, refreshed, awaitsBootstrap atomic.Bool
}

// ProviderData is what the provider hands to each type.
type ProviderData interface{ Session() *Session }

// Connected is embedded by a resource. Its session is nil until the provider is configured.
type Connected struct{ *Session }

// Configure takes the session.
func (c *Connected) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	if data, ok := req.ProviderData.(ProviderData); ok {
		c.Session = data.Session()
	}
}

// DeferIfUnknown asks for the protocol's deferral where the CLI allows it. A destroy must not: it would count as done.
func (s *Session) DeferIfUnknown(allowed bool) *resource.Deferred {
	if allowed && s.Cluster.Unknown() {
		return &resource.Deferred{Reason: resource.DeferredReasonProviderConfigUnknown}
	}
	return nil
}

// ExpectBootstrap says whether this plan bootstraps the cluster's ACLs, so that a refusal is no error yet.
// Terraform turns to a resource only after those that it depends on.
func (s *Session) ExpectBootstrap(expected bool) { s.awaitsBootstrap.Store(expected) }

// Postpones reports whether a plan goes on without Nomad after this error. Besides its being
// unavailable, that is so if the same apply may be what lets the provider in.
func (s *Session) Postpones(err error) bool {
	denied, ok := errors.AsType[*cluster.DeniedError](err)
	return cluster.IsUnavailable(err) || ok && (s.awaitsBootstrap.Load() || denied.MethodIsMissing && !s.FailUnreachable)
}

// Refresh runs a resource's read. If that has to be postponed, the state is kept and marked as blind.
func (s *Session) Refresh(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse, read func(cluster.Client) error) {
	if resp.Deferred = s.DeferIfUnknown(req.ClientCapabilities.DeferralAllowed); resp.Deferred != nil {
		return
	}
	s.NoteRefresh()
	switch err := cluster.AsOutage(read(s.Cluster.ForPlan())); {
	case err == nil:
		resp.Diagnostics.Append(ClearBlind(ctx, resp.Private)...)
	case !s.Postpones(err):
		resp.Diagnostics.Append(Explain(err)...)
	case s.FailUnreachable && !s.Cluster.Unknown() && !cluster.IsDenied(err):
		resp.Diagnostics.AddError("Nomad is not reachable", Sentence(err.Error())+` The refresh fails because on_unreachable is "error".`)
	default:
		mark := Unreachable
		if s.Cluster.Unknown() || cluster.IsDenied(err) {
			mark = Unknown
		}
		resp.Diagnostics.Append(s.WarnUnreachable(err)...)
		resp.Diagnostics.Append(resp.Private.SetKey(ctx, BlindKey, []byte(mark))...)
	}
}

// NoteRefresh is for a refresh that does not go through Refresh.
func (s *Session) NoteRefresh() { s.refreshed.Store(true) }

// Refreshed tells a first plan from the second one, which apply makes without a refresh.
func (s *Session) Refreshed() bool { return s.refreshed.Load() }

// OutageWasReported means that a further refresh would only mark its resource as blind.
func (s *Session) OutageWasReported() bool {
	_, warned := s.warned.Load("")
	return s.Refreshed() && warned && !s.FailUnreachable && s.Cluster.ForPlan().GaveUp()
}

// WarnUnreachable gives a warning for the first outage of each part of the cluster, or for a missing auth method,
// and nothing for any other error.
func (s *Session) WarnUnreachable(err error) (diagnostics diag.Diagnostics) {
	if unreachable, ok := errors.AsType[*cluster.UnreachableError](err); ok {
		diagnostics = s.warnOfOutage(unreachable)
	}
	if denied, ok := errors.AsType[*cluster.DeniedError](err); ok && denied.MethodIsMissing && !s.warnedOfLogin.Swap(true) {
		diagnostics.AddWarning(missingMethodSummary,
			Sentence(denied.Message)+" That is fine if this apply creates it first. Otherwise the apply will fail: check auth_method in the provider block.")
	}
	return diagnostics
}

func (s *Session) warnOfOutage(outage *cluster.UnreachableError) (diagnostics diag.Diagnostics) {
	if _, warned := s.warned.LoadOrStore(outage.Part, true); warned {
		return nil
	}
	summary := unreachableSummary
	if outage.Part != "" {
		// Of warnings with one summary, Terraform prints only the first.
		summary += " (" + outage.Part + ")"
	}
	diagnostics.AddWarning(summary, fmt.Sprintf("%s. State is unchanged. Apply waits up to %s for Nomad.%s",
		outage.Cause, Brief(s.Cluster.ReadyTimeout()), dnsAdvice(outage)))
	return diagnostics
}

// ExplainDelete is Explain for the outcome of a resource's delete.
func (s *Session) ExplainDelete(what string, err error) (diagnostics diag.Diagnostics) {
	for _, err := range split(err) {
		if s.ForgetUnreachable {
			err = cluster.AsOutage(err)
		}
		switch {
		case !cluster.IsUnavailable(err):
			diagnostics.Append(Explain(err)...)
		case s.ForgetUnreachable:
			diagnostics.AddWarning("Removed from state without reaching Nomad", fmt.Sprintf(
				"%s Because forget_unreachable_on_destroy is set, Terraform has forgotten %s. If the cluster still exists, so may that.", Sentence(err.Error()), what))
		default:
			diagnostics.Append(ExplainWith(err, fmt.Sprintf("Terraform keeps %s in state. If the cluster is gone for good, "+
				"set forget_unreachable_on_destroy = true in the provider block, and destroy again.", what))...)
		}
	}
	return diagnostics
}
