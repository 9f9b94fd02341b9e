package record

import "maps"

// Source lets a plan see that nothing has changed without reading the jobspec.
type Source struct {
	Known        bool              `json:"known,omitempty"`
	Files        map[string]string `json:"files,omitempty"`
	OwnNamespace bool              `json:"own_namespace,omitempty"`
	OwnRegion    bool              `json:"own_region,omitempty"`
	Secret       bool              `json:"secret,omitempty"`
}

// Matches reports whether the same text and variables still give the same job.
func (s Source) Matches(now Source) bool {
	return s.Secret == now.Secret && (!s.Known || maps.Equal(s.Files, now.Files))
}
