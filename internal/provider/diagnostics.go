package provider

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/deploy"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job"
)

// explain is the one translator from errors to diagnostics.
func explain(err error) diag.Diagnostic {
	text := sentence(err.Error())
	if notice, ok := errors.AsType[*deploy.Notice](err); ok {
		return diag.NewErrorDiagnostic(notice.Summary, notice.Detail)
	}
	if unreachable, ok := errors.AsType[*cluster.UnreachableError](err); ok {
		return diag.NewErrorDiagnostic("Nomad is not reachable", fmt.Sprintf("%s. Gave up after %s. To wait longer at apply, raise ready_timeout in the provider block.%s",
			err, brief(unreachable.Waited), dnsAdvice(unreachable)))
	}
	_, invalid := errors.AsType[*job.InvalidError](err)
	switch {
	case strings.Contains(text, "No path to region"):
		return diag.NewErrorDiagnostic("Nomad does not know the region", text+" Check region in the jobspec, the provider block and NOMAD_REGION. "+
			`If a job in state lives in a region that is gone for good, remove it with "terraform state rm".`)
	case invalid:
		return diag.NewErrorDiagnostic("Nomad refuses the job", strings.TrimSpace(err.Error()))
	case errors.Is(err, cluster.ErrUnknown):
		return diag.NewErrorDiagnostic("Nomad's endpoint is not known", text+" No request was made. Apply what the provider block depends on first.")
	case errors.Is(err, cluster.ErrNoAddress):
		return diag.NewErrorDiagnostic("Nomad's address is not set", text)
	case cluster.IsDenied(err):
		return diag.NewErrorDiagnostic("Permission denied by Nomad", text+" Check secret_id, NOMAD_TOKEN or auth_jwt, and the token's policies.")
	case errors.Is(err, context.Canceled):
		return diag.NewErrorDiagnostic("Interrupted", "The request was cancelled. The next plan shows what is left to do.")
	}
	return diag.NewErrorDiagnostic("The request to Nomad failed", text)
}

// explainRead is explain for a data source, which cannot move its own read to apply.
func explainRead(err error, dataSource, more string) diag.Diagnostic {
	if !cluster.IsUnavailable(err) {
		return explain(err)
	}
	return diag.NewErrorDiagnostic("Nomad cannot be read yet", fmt.Sprintf(`%s

Terraform reads a data source during plan unless it depends on a pending change. To move this read to apply whenever Nomad is not there, add:

  resource "nomad_endpoint" "ready" {}

  data %q "…" {
    depends_on = [nomad_endpoint.ready]
  }%s`, sentence(err.Error()), dataSource, more))
}

func warn(diagnostics *diag.Diagnostics, notices ...*deploy.Notice) {
	for _, notice := range notices {
		if notice != nil {
			diagnostics.AddWarning(notice.Summary, notice.Detail)
		}
	}
}

func dnsAdvice(err *cluster.UnreachableError) string {
	if !err.Unresolved {
		return ""
	}
	return "\n\nIf the DNS record comes later, set connect_to to the load balancer's address."
}

// proseStart does not match a host, a URL or an argument's name, whose case matters.
var proseStart = regexp.MustCompile(`^(the|a|an|no|line|job|variable|still|waiting|decoding|there) `)

func sentence(text string) string {
	if proseStart.MatchString(text) {
		text = strings.ToUpper(text[:1]) + text[1:]
	}
	if text = strings.TrimSpace(text); strings.HasSuffix(text, ".") || strings.HasSuffix(text, "?") {
		return text
	}
	return text + "."
}

func brief(duration time.Duration) string {
	text := duration.Round(time.Second).String()
	if strings.HasSuffix(text, "m0s") {
		return strings.TrimSuffix(text, "0s")
	}
	return text
}
