package provider

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/service/job"
)

// An action whose context has ended makes no further request, so this is ample.
const actionsEndWithin = 3 * time.Second

// markSecretArguments is needed because the framework's actions have no sensitive arguments, and refuse any value for a write-only one.
func markSecretArguments(actions map[string]*tfprotov6.ActionSchema) {
	for _, action := range actions {
		for _, attribute := range action.Schema.Block.Attributes {
			if slices.Contains(job.SecretActionArguments, attribute.Name) {
				attribute.Sensitive, attribute.WriteOnly = true, true
			}
		}
	}
}

// InvokeAction holds invoking until the action's last event has been sent.
func (w wrapper) InvokeAction(ctx context.Context, req *tfprotov6.InvokeActionRequest) (*tfprotov6.InvokeActionServerStream, error) {
	stream, err := w.Server.InvokeAction(ctx, req)
	if err != nil {
		return nil, err
	}
	return &tfprotov6.InvokeActionServerStream{Events: func(push func(tfprotov6.InvokeActionEvent) bool) {
		w.invoking.RLock()
		defer w.invoking.RUnlock()
		stream.Events(push)
	}}, nil
}

// StopProvider lets the actions that it interrupts say so. Once it has returned, the plugin library
// drops their events, and Terraform takes an action that ends in silence for a success.
func (w wrapper) StopProvider(ctx context.Context, req *tfprotov6.StopProviderRequest) (*tfprotov6.StopProviderResponse, error) {
	resp, err := w.Server.StopProvider(ctx, req)
	awaitReaders(w.invoking, actionsEndWithin)
	return resp, err
}

func awaitReaders(lock *sync.RWMutex, limit time.Duration) {
	free := make(chan struct{})
	go func() {
		lock.Lock()
		defer lock.Unlock()
		close(free)
	}()
	select {
	case <-free:
	case <-time.After(limit):
	}
}
