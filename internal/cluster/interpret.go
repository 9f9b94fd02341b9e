package cluster

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"syscall"
)

// interpret tells Nomad's answers from those of whatever stands in front of it.
func (t *target) interpret(r Request, response *http.Response, body []byte) (answer, error) {
	index, indexErr := strconv.ParseUint(response.Header.Get("X-Nomad-Index"), 10, 64)
	indexed := indexErr == nil
	got := answer{Meta{index, response.Header.Get("X-Nomad-NextToken")}, body}
	status := response.StatusCode

	hasShape := r.Shape != nil && r.Shape.Match(body)
	if status/100 == 2 || status == http.StatusTooManyRequests && r.AnswersWith429 && hasShape {
		recognised := indexed || hasShape
		if recognised && (json.Valid(body) || len(body) == 0 && r.writes()) || r.EmptyBefore && len(body) == 0 || r.asText {
			return got, nil
		}
		return answer{}, t.unreachable("answered %d, but not as Nomad does", status)
	}

	text := strings.TrimSpace(string(body))
	switch {
	case status == http.StatusNotFound && indexed && response.Header.Get("X-Nomad-KnownLeader") == "true":
		return answer{Meta: got.Meta}, ErrNotFound
	case status == http.StatusNotFound && indexed, status == http.StatusInternalServerError && leaderlessText().MatchString(text):
		return answer{}, &UnreachableError{
			Cause: fmt.Sprintf("%s has no cluster leader to ask (%s)", t.label(), text), maybeDelivered: true,
		}
	case status == http.StatusNotFound && r.BareNotFound && isPlainText(response, text):
		return answer{}, ErrBareNotFound
	case status == http.StatusInternalServerError && startingText().MatchString(text):
		return answer{}, &UnreachableError{Cause: fmt.Sprintf("%s is still starting (%s)", t.label(), text)}
	case (status == http.StatusForbidden || status == http.StatusInternalServerError) && deniedText().MatchString(text):
		return answer{}, &DeniedError{Message: text, Capability: r.Needs, Namespace: r.Namespace}
	case status == http.StatusForbidden && frozenText().MatchString(text):
		return answer{}, &RejectedError{Status: status, Message: text + " (reject_job_registration)"}
	case status == http.StatusBadRequest && needsTLSText().MatchString(text):
		return answer{}, t.turnedAway("expects TLS; begin the address with https://")
	case status == http.StatusConflict && json.Valid(body):
		// The body is the variable that stands in the way, with its items.
		return answer{}, ErrConflict
	case isPlainText(response, text) && isNomadsError(status, r):
		return answer{}, &RejectedError{Status: status, Message: text}
	case status/100 == 3:
		return answer{}, t.unreachable("redirects to %s; redirects are not followed, so set the address to where Nomad is",
			redirectTarget(response))
	case status == http.StatusUnauthorized:
		return answer{}, t.turnedAway("answered 401; check http_auth and headers")
	case status == http.StatusTooManyRequests:
		return answer{}, t.turnedAway("answered 429 Too Many Requests")
	case status >= http.StatusBadGateway:
		return answer{}, t.unreachable("answered %d %s", status, http.StatusText(status))
	default:
		return answer{}, t.unreachable("answered %d %s, but not as Nomad does", status, http.StatusText(status))
	}
}

// isPlainText looks at the body too, because older releases of Nomad send a compressed error without its type.
func isPlainText(response *http.Response, text string) bool {
	kind := response.Header.Get("Content-Type")
	if kind == "" || kind == "application/x-gzip" {
		kind = http.DetectContentType([]byte(text))
	}
	return strings.HasPrefix(kind, "text/plain") && text != ""
}

func isNomadsError(status int, r Request) bool {
	switch status {
	case http.StatusBadRequest, http.StatusConflict, http.StatusRequestEntityTooLarge,
		http.StatusInternalServerError, http.StatusNotImplemented:
		return true
	case http.StatusUnauthorized:
		return r.Path == loginPath
	}
	return false
}

// redirectTarget leaves out the path and query, where a login page keeps its secrets.
func redirectTarget(response *http.Response) string {
	location, err := response.Location()
	if err != nil {
		return "another address"
	}
	return location.Scheme + "://" + location.Host
}

func (t *target) unreachable(format string, args ...any) *UnreachableError {
	return &UnreachableError{Cause: t.label() + " " + fmt.Sprintf(format, args...), maybeDelivered: true, answered: true}
}

// turnedAway is for an answer that proves that Nomad did not act.
func (t *target) turnedAway(cause string) *UnreachableError {
	return &UnreachableError{Cause: t.label() + " " + cause, answered: true}
}

func (t *target) label() string {
	if t.base.Host != t.host {
		return t.name + " (at " + t.base.Host + ")"
	}
	return t.name
}

// Windows has numbers of its own for these failures, which no other system uses.
const (
	winsockAborted syscall.Errno = 10053
	winsockReset   syscall.Errno = 10054
	winsockRefused syscall.Errno = 10061
)

func (t *target) networkFailure(err error, connected bool) *UnreachableError {
	var failure *UnreachableError
	dnsErr, isDNS := errors.AsType[*net.DNSError](err)
	netErr, isNet := errors.AsType[net.Error](err)
	switch {
	case isDNS:
		failure = &UnreachableError{Cause: dnsErr.Name + " does not resolve (" + dnsErr.Err + ")", Unresolved: t.base.Host == t.host}
	case errors.Is(err, syscall.ECONNREFUSED), errors.Is(err, winsockRefused):
		failure = t.unreachable("refuses the connection")
	case isNet && netErr.Timeout():
		failure = t.unreachable("does not answer in time")
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, syscall.ECONNRESET),
		errors.Is(err, winsockReset), errors.Is(err, winsockAborted):
		failure = t.unreachable("closed the connection before it had answered")
	default:
		failure = t.unreachable("cannot be reached: %v", err)
	}
	failure.maybeDelivered, failure.answered = connected, connected && (!isNet || !netErr.Timeout())
	return failure
}
