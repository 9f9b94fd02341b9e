package session

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/phase"
)

// Refresh runs a resource's read. If that has to be postponed, the state is kept and marked as blind.
func (s *Session) Refresh(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse, read func(cluster.Client) error) {
	resp.Deferred = s.DeferIfUnknown(req.ClientCapabilities.DeferralAllowed)
	if resp.Deferred != nil {
		return
	}
	s.NoteRefresh()
	private := Private(ctx, resp.Private, &resp.Diagnostics)
	err := cluster.AsOutage(read(s.Cluster.ForPlan()))
	switch {
	case err == nil:
		private.SetSight(phase.Sighted)
	case !s.Postpones(err):
		resp.Diagnostics.Append(Explain(err)...)
	case s.Cluster.Unknown(), cluster.IsDenied(err):
		resp.Diagnostics.Append(s.WarnUnreachable(err)...)
		private.SetSight(phase.Unknown)
	case s.FailUnreachable:
		resp.Diagnostics.AddError("Nomad is not reachable",
			notice.Sentence(err.Error())+` The refresh fails because on_unreachable is "error".`)
	default:
		resp.Diagnostics.Append(s.WarnUnreachable(err)...)
		private.SetSight(phase.Unreachable)
	}
}

// OutageWasReported means that a further refresh would only mark its resource as blind.
func (s *Session) OutageWasReported() bool {
	_, reported := s.reportedOutages.Load("")
	return reported && s.Phase() == phase.Plan && !s.FailUnreachable && s.Cluster.ForPlan().GaveUp()
}

// WarnUnreachable gives a warning for the first outage of each part of the cluster, or for a missing auth method,
// and nothing for any other error.
func (s *Session) WarnUnreachable(err error) (diagnostics diag.Diagnostics) {
	if unreachable, ok := errors.AsType[*cluster.UnreachableError](err); ok {
		diagnostics = s.warnOfOutage(unreachable)
	}
	denied, isDenied := errors.AsType[*cluster.DeniedError](err)
	if isDenied && denied.MethodIsMissing && s.FirstTime("the missing auth method") {
		diagnostics.Append(namedWarning{diag.NewWarningDiagnostic("The auth method does not exist yet; Nomad will be checked at apply",
			notice.Sentence(denied.Message)+" That is fine if this apply creates it first. "+
				"Otherwise the apply will fail: check auth_method in the provider block.")})
	}
	return diagnostics
}

func (s *Session) warnOfOutage(outage *cluster.UnreachableError) diag.Diagnostics {
	if _, reported := s.reportedOutages.LoadOrStore(outage.Part, true); reported {
		return nil
	}
	summary := "Nomad is not reachable; it will be checked at apply"
	if outage.Part != "" {
		// Of warnings with one summary, Terraform prints only the first.
		summary += " (" + outage.Part + ")"
	}
	detail := fmt.Sprintf("%s. State is unchanged. Apply waits up to %s for Nomad.%s",
		outage.Cause, Brief(s.Cluster.ReadyTimeout()), dnsAdvice(outage))
	return diag.Diagnostics{namedWarning{diag.NewWarningDiagnostic(summary, detail)}}
}

// ExpectBootstrap says whether this plan bootstraps the cluster's ACLs, so that a refusal is no error yet.
// Terraform turns to a resource only after those that it depends on.
func (s *Session) ExpectBootstrap(expected bool) { s.awaitsBootstrap.Store(expected) }

// Postpones reports whether a plan goes on without Nomad after this error. Besides its being
// unavailable, that is so if the same apply may be what lets the provider in.
func (s *Session) Postpones(err error) bool {
	denied, ok := errors.AsType[*cluster.DeniedError](err)
	if !ok {
		return cluster.IsUnavailable(err)
	}
	return s.awaitsBootstrap.Load() || denied.MethodIsMissing && !s.FailUnreachable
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
				"%s Because forget_unreachable_on_destroy is set, Terraform has forgotten %s. If the cluster still exists, so may that.",
				notice.Sentence(err.Error()), what))
		default:
			diagnostics.Append(ExplainWith(err, fmt.Sprintf("Terraform keeps %s in state. If the cluster is gone for good, "+
				"set forget_unreachable_on_destroy = true in the provider block, and destroy again.", what))...)
		}
	}
	return diagnostics
}
