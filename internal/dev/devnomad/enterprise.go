package devnomad

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// Enterprise serves the routes of quotas and Sentinel policies as Nomad's API documents them, and passes all else on.
// It is the one stand-in for Nomad, since no Enterprise server is to be had.
type Enterprise struct {
	// BareNotFound leaves Nomad's headers off a 404, since nobody knows whether the real one sends them.
	BareNotFound bool
	// Index is that of the last write.
	Index uint64

	mu      sync.Mutex
	objects map[string]map[string]any
}

var (
	enterpriseRoute = regexp.MustCompile(`^/v1/(quota|sentinel/policy)(?:/([^/]+))?$`)
	enterpriseLists = map[string]string{"/v1/quotas": "quota", "/v1/sentinel/policies": "sentinel/policy"}
)

func (e *Enterprise) serve(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
	match, listed := enterpriseRoute.FindStringSubmatch(r.URL.Path), enterpriseLists[r.URL.Path]
	if match == nil && listed == "" {
		nomad.ServeHTTP(w, r)
		return
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	w.Header().Set("X-Nomad-Index", strconv.FormatUint(e.Index+1, 10))
	w.Header().Set("X-Nomad-KnownLeader", "true")
	switch {
	case listed != "":
		all := []map[string]any{}
		for key, object := range e.objects {
			if strings.HasPrefix(key, listed+"/") {
				all = append(all, object)
			}
		}
		_ = json.NewEncoder(w).Encode(all)
	case r.Method == http.MethodPut || r.Method == http.MethodPost:
		e.put(w, r, match[1])
	case e.objects[match[1]+"/"+match[2]] == nil:
		if e.BareNotFound {
			clear(w.Header())
		}
		http.Error(w, "not found", map[bool]int{true: http.StatusNotFound, false: http.StatusInternalServerError}[r.Method == http.MethodGet])
	case r.Method == http.MethodDelete:
		delete(e.objects, match[1]+"/"+match[2])
	default:
		_ = json.NewEncoder(w).Encode(e.objects[match[1]+"/"+match[2]])
	}
}

func (e *Enterprise) put(w http.ResponseWriter, r *http.Request, kind string) {
	var object map[string]any
	if err := json.NewDecoder(r.Body).Decode(&object); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	key := fmt.Sprint(kind, "/", object["Name"])
	e.Index++
	object["CreateIndex"], object["ModifyIndex"] = e.Index, e.Index
	if old := e.objects[key]; old != nil {
		object["CreateIndex"] = old["CreateIndex"]
	}
	if e.objects == nil {
		e.objects = map[string]map[string]any{}
	}
	e.objects[key] = object
}
