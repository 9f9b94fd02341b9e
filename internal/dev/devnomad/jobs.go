package devnomad

import (
	"errors"
	"net/http"

	"github.com/hashicorp/nomad/api"
)

// Job reads a job, or gives nil if there is none. An empty namespace is the default one.
func (a *Agent) Job(namespace, id string) (*api.Job, error) {
	live, _, err := a.API.Jobs().Info(id, &api.QueryOptions{Namespace: namespace})
	if unexpected, ok := errors.AsType[api.UnexpectedResponseError](err); ok && unexpected.StatusCode() == http.StatusNotFound {
		return nil, nil
	}
	return live, err
}

// Scale does what an autoscaler does.
func (a *Agent) Scale(id, group string, count int) error {
	_, _, err := a.API.Jobs().Scale(id, group, &count, "", false, nil, nil)
	return err
}
