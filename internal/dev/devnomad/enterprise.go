package devnomad

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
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
	// quotas has each namespace's, which the community edition refuses to store.
	quotas sync.Map
}

var (
	enterpriseRoute = regexp.MustCompile(`^/v1/(quota|sentinel/policy)(?:/([^/]+))?$`)
	enterpriseLists = map[string]string{"/v1/quotas": "quota", "/v1/sentinel/policies": "sentinel/policy"}
)

func (e *Enterprise) serve(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
	match, listed := enterpriseRoute.FindStringSubmatch(r.URL.Path), enterpriseLists[r.URL.Path]
	if name, ok := strings.CutPrefix(r.URL.Path, "/v1/namespace/"); ok {
		e.serveNamespace(w, r, nomad, name)
		return
	}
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
		http.Error(w, "not found",
			map[bool]int{true: http.StatusNotFound, false: http.StatusInternalServerError}[r.Method == http.MethodGet])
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

var quotaField = regexp.MustCompile(`"Quota":"([^"]+)"`)

func (e *Enterprise) serveNamespace(w http.ResponseWriter, r *http.Request, nomad http.Handler, name string) {
	quota, limited := e.quotas.Load(name)
	switch {
	case r.Method == http.MethodPut:
		body, _ := io.ReadAll(r.Body)
		e.quotas.Delete(name)
		if quotaField.Match(body) {
			e.quotas.Store(name, string(quotaField.FindSubmatch(body)[1]))
		}
		body = quotaField.ReplaceAll(body, []byte(`"Quota":""`))
		r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
		nomad.ServeHTTP(w, r)
	case !limited:
		nomad.ServeHTTP(w, r)
	case r.Method == http.MethodDelete:
		Refuse(fmt.Sprintf("1 error occurred:\n\t* namespace %q has quotas associated with it: [global]", name))(w, r, nomad)
	default:
		Rewrite(`"Quota":""`, fmt.Sprintf(`"Quota":%q`, quota))(w, r, nomad)
	}
}
