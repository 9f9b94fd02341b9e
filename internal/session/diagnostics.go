package session

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// Summaries that several types use.
const (
	EnterpriseOnly = "This needs Nomad Enterprise"
	DoesNotExist   = "Not found in Nomad"
)

// A NotFoundError holds the missing object's name, as its store describes it.
type NotFoundError string

func (e NotFoundError) Error() string { return "Nomad has no " + string(e) }

// Advice is the detail of a lookup that has found nothing.
func (e NotFoundError) Advice() string {
	return e.Error() + ". Check the arguments. If this configuration creates it, put its resource in depends_on."
}

// Explain is the one translator from errors to diagnostics. Nil gives none, and joined errors give one each.
func Explain(err error) (diagnostics diag.Diagnostics) {
	for _, part := range split(err) {
		diagnostics.Append(explain(part))
	}
	return diagnostics
}

// split undoes errors.Join, also under a wrapper, whose words each part keeps.
func split(err error) (parts []error) {
	for inner := err; inner != nil; inner = errors.Unwrap(inner) {
		joined, ok := inner.(interface{ Unwrap() []error })
		// fmt.Errorf with several %w has the same method, but makes one sentence.
		if !ok || inner.Error() != errors.Join(joined.Unwrap()...).Error() {
			continue
		}
		before, after, _ := strings.Cut(err.Error(), inner.Error())
		for _, part := range joined.Unwrap() {
			parts = append(parts, split(fmt.Errorf("%s%w%s", before, part, after))...)
		}
		return parts
	}
	if err == nil {
		return nil
	}
	return []error{err}
}

// ExplainWith is Explain, with a paragraph of advice at the end.
func ExplainWith(err error, advice string) diag.Diagnostics {
	diagnostics := Explain(err)
	if last := len(diagnostics) - 1; last >= 0 {
		diagnostics[last] = diag.NewErrorDiagnostic(diagnostics[last].Summary(), diagnostics[last].Detail()+"\n\n"+advice)
	}
	return diagnostics
}

func explain(err error) diag.Diagnostic {
	text := notice.Sentence(err.Error())
	if stated, ok := errors.AsType[*notice.Notice](err); ok {
		return diag.NewErrorDiagnostic(stated.Summary, stated.Detail)
	}
	if unreachable, ok := errors.AsType[*cluster.UnreachableError](err); ok {
		return diag.NewErrorDiagnostic("Nomad is not reachable",
			fmt.Sprintf("%s Gave up after %s. To wait longer at apply, raise ready_timeout in the provider block.%s",
				text, Brief(unreachable.Waited), dnsAdvice(unreachable)))
	}
	if denied, ok := errors.AsType[*cluster.DeniedError](err); ok {
		return diag.NewErrorDiagnostic("Permission denied by Nomad", text+" "+denialAdvice(denied))
	}
	switch {
	case errors.Is(err, cluster.ErrUnknownRegion):
		return diag.NewErrorDiagnostic("Nomad does not know the region",
			text+" Check region in the jobspec, the provider block and NOMAD_REGION. "+
				`If a job in state lives in a region that is gone for good, remove it with "terraform state rm".`)
	case errors.Is(err, cluster.ErrUnknown):
		return diag.NewErrorDiagnostic("Nomad's endpoint is not known",
			text+" No request was made. Apply what the provider block depends on first.")
	case errors.Is(err, cluster.ErrNoAddress):
		return diag.NewErrorDiagnostic("Nomad's address is not set", text)
	case errors.Is(err, cluster.ErrACLsDisabled):
		return diag.NewErrorDiagnostic("ACLs are disabled in Nomad",
			text+" Set enabled = true in the acl block of each agent's configuration, or check the address.")
	case errors.Is(err, cluster.ErrEnterpriseOnly):
		return diag.NewErrorDiagnostic(EnterpriseOnly,
			text+" The cluster runs the community edition, which has no quotas and no Sentinel. "+
				`Remove the resource, with "terraform state rm" if it is in state, or check the address.`)
	case errors.Is(err, cluster.ErrOutcomeUnknown):
		return diag.NewErrorDiagnostic("Nomad's answer was lost", text+" Look in Nomad before you apply again.")
	case errors.Is(err, context.Canceled) && cluster.MayHaveLanded(err):
		return diag.NewErrorDiagnostic("Interrupted", text+" Nomad may have taken the request, so what it was to create may exist. "+
			"The next plan shows what is left to do.")
	case errors.Is(err, context.Canceled):
		return diag.NewErrorDiagnostic("Interrupted", "The request was cancelled. The next plan shows what is left to do.")
	}
	return diag.NewErrorDiagnostic("The request to Nomad failed", text)
}

// Warnings leaves out the notices that are nil.
func Warnings(notices ...*notice.Notice) (diagnostics diag.Diagnostics) {
	for _, warning := range notices {
		switch {
		case warning == nil:
		case warning.Subject == "":
			diagnostics.AddWarning(warning.Summary, warning.Detail)
		default:
			diagnostics.Append(namedWarning{diag.NewWarningDiagnostic(withSubject(warning.Summary, warning.Subject), warning.Detail)})
		}
	}
	return diagnostics
}

func denialAdvice(denied *cluster.DeniedError) string {
	const ifNew = " On a new cluster, nomad_acl_bootstrap has to come first: put it in depends_on, or apply it with -target."
	switch {
	case denied.Anonymous:
		return "No token was sent: set secret_id, NOMAD_TOKEN or auth_jwt." + ifNew
	case denied.TokenIsRefused:
		return "Nomad does not know the token, or it has expired: check secret_id or NOMAD_TOKEN. " +
			"If you have changed the bootstrap secret, put the earlier one back: a bootstrap cannot be repeated." + ifNew
	}
	return "Check the token's policies, and that secret_id, NOMAD_TOKEN or auth_jwt gives the one that you mean."
}

func dnsAdvice(err *cluster.UnreachableError) string {
	if !err.Unresolved {
		return ""
	}
	return "\n\nIf the DNS record comes later, set connect_to to the load balancer's address."
}

// Brief spells a duration as a user would write it: "5m", not "5m0s".
func Brief(duration time.Duration) string {
	text := duration.Round(time.Second).String()
	if strings.HasSuffix(text, "m0s") {
		return strings.TrimSuffix(text, "0s")
	}
	return text
}
