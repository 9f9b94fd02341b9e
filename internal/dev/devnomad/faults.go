package devnomad

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// A Fault handles a request in the proxy's place. It may pass it on to Nomad.
type Fault func(w http.ResponseWriter, r *http.Request, nomad http.Handler)

// Pass is no fault.
func Pass(w http.ResponseWriter, r *http.Request, nomad http.Handler) { nomad.ServeHTTP(w, r) }

// ResetBefore drops the connection, and Nomad never sees the request.
func ResetBefore(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
	connection, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	if tcp, ok := connection.(*net.TCPConn); ok {
		_ = tcp.SetLinger(0)
	}
	_ = connection.Close()
}

// ResetAfter drops the connection once Nomad has acted.
func ResetAfter(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
	nomad.ServeHTTP(httptest.NewRecorder(), r)
	ResetBefore(w, r, nomad)
}

// Twice lets Nomad act twice, as if an earlier attempt arrived only now.
func Twice(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
	body, _ := io.ReadAll(r.Body)
	for _, answer := range []http.ResponseWriter{httptest.NewRecorder(), w} {
		r.Body = io.NopCloser(bytes.NewReader(body))
		nomad.ServeHTTP(answer, r)
	}
}

// intercept gives Nomad's answer, of which w has only the headers so far.
func intercept(w http.ResponseWriter, r *http.Request, nomad http.Handler) *httptest.ResponseRecorder {
	answer := httptest.NewRecorder()
	nomad.ServeHTTP(answer, r)
	maps.Copy(w.Header(), answer.Header())
	return answer
}

// CutOff sends half of Nomad's answer.
func CutOff(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
	answer := intercept(w, r, nomad)
	w.Header().Set("Content-Length", strconv.Itoa(answer.Body.Len()+1))
	w.WriteHeader(answer.Code)
	_, _ = w.Write(answer.Body.Bytes()[:answer.Body.Len()/2])
}

// Rewrite edits Nomad's answer. It takes old and new texts in turn.
func Rewrite(pairs ...string) Fault {
	return func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
		r.Header.Del("Accept-Encoding")
		answer := intercept(w, r, nomad)
		w.Header().Del("Content-Length")
		w.WriteHeader(answer.Code)
		_, _ = strings.NewReplacer(pairs...).WriteString(w, answer.Body.String())
	}
}

// Hold keeps Nomad's answer back until act has returned.
func Hold(act func()) Fault {
	return func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
		answer := intercept(w, r, nomad)
		act()
		w.WriteHeader(answer.Code)
		_, _ = answer.Body.WriteTo(w)
	}
}

// Stall never answers.
func Stall(_ http.ResponseWriter, r *http.Request, _ http.Handler) { <-r.Context().Done() }

// Page answers as a load balancer does when it has no Nomad to ask.
func Page(status int) Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("Content-Type", "text/html")
		w.WriteHeader(status)
		fmt.Fprintf(w, "<html><body><h1>%d %s</h1></body></html>", status, http.StatusText(status))
	}
}

// Refuse answers with this error in Nomad's place.
func Refuse(text string) Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		http.Error(w, text, http.StatusInternalServerError)
	}
}

// Delay adds latency.
func Delay(latency time.Duration) Fault {
	return func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
		time.Sleep(latency)
		nomad.ServeHTTP(w, r)
	}
}

// On limits the fault to requests whose "METHOD /path?query" matches.
func (f Fault) On(pattern string) Fault {
	matcher := regexp.MustCompile(pattern)
	return f.when(func(r *http.Request) bool { return matcher.MatchString(Describe(r)) })
}

// Nth limits the fault to one request, counted from 1.
func (f Fault) Nth(n int) Fault {
	var seen atomic.Int64
	return f.when(func(*http.Request) bool { return seen.Add(1) == int64(n) })
}

// First limits the fault to the first n requests.
func (f Fault) First(n int) Fault {
	var seen atomic.Int64
	return f.when(func(*http.Request) bool { return seen.Add(1) <= int64(n) })
}

// OncePerRequest spares a request that has been sent before, with the same body.
func (f Fault) OncePerRequest() Fault {
	var seen sync.Map
	return f.when(func(r *http.Request) bool {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		_, again := seen.LoadOrStore(Describe(r)+string(body), true)
		return !again
	})
}

func (f Fault) when(applies func(*http.Request) bool) Fault {
	return func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
		if applies(r) {
			f(w, r, nomad)
		} else {
			nomad.ServeHTTP(w, r)
		}
	}
}
