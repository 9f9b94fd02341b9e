package provider

import (
	"context"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/service/job"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
)

// A Server has every call that the provider answers. The plugin library finds those for lists and
// actions by type assertion, so a wrapper that is only a tfprotov6.ProviderServer would hide them.
type Server interface {
	tfprotov6.ProviderServer
	tfprotov6.ListResourceServer
	tfprotov6.ActionServer
}

// wrapper is the framework's, with the shortcuts for jobs and for objects in front.
type wrapper struct {
	job.Shortcut
	tfprotov6.ListResourceServer
	tfprotov6.ActionServer

	// invoking has a reader for each action that runs.
	invoking *sync.RWMutex
}

// NewServer returns the provider, on protocol 6.
func NewServer(version string) Server {
	p := &nomadProvider{version: version}
	framework, ok := providerserver.NewProtocol6(p)().(Server)
	if !ok {
		panic("this release of terraform-plugin-framework lacks a call that the provider needs")
	}
	objects := generic.NewShortcut(framework, p.Resources(context.Background()), func() *session.Session {
		if current := p.session.Load(); current != nil {
			return current.Session
		}
		return nil
	})
	return wrapper{job.Shortcut{ProviderServer: job.Packing{ProviderServer: objects}, Session: p.session.Load}, framework, framework, &sync.RWMutex{}}
}
