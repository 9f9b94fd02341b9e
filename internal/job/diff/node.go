package diff

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
)

// A nodeKind says what a node stands for. The numbers are part of the state's format.
type nodeKind int

const (
	leaf nodeKind = iota
	// An unknown node is a value, or any number of blocks. Its Sum comes from its origin.
	unknown
	blockNode
	// A keyed node holds the user's own keys. A listed one is such a node in a list, which Nomad tells from one alone.
	keyed
	listed
)

// A node is a part of a job, under the jobspec's name for it.
type node struct {
	Name  string   `json:"n"`
	Label string   `json:"l,omitempty"`
	Kind  nodeKind `json:"k,omitempty"`
	// Sum is a digest of a value.
	Sum string `json:"s,omitempty"`
	// Text is the value as a plan shows it, which it may by default if Public.
	Text   string `json:"t,omitempty"`
	Public bool   `json:"p,omitempty"`
	// Derived is true of a default, and of what comes from elsewhere in the job.
	Derived bool `json:"d,omitempty"`
	// Foreign is true of a field whose meaning is not known here.
	Foreign  bool    `json:"f,omitempty"`
	Children []*node `json:"c,omitempty"`

	value cty.Value
	// digest covers all below. It is empty if a part may differ each time.
	digest string
}

func sumOf(text string) string {
	sum := sha256.Sum256([]byte(text))
	return base64.RawURLEncoding.EncodeToString(sum[:9])
}

// newLeaf takes a value that is wholly known.
func newLeaf(name string, value cty.Value) *node {
	encoded := jsonOf(value)
	n := &node{Name: name, Sum: sumOf(encoded), Text: encoded, value: value}
	if value.Type() == cty.String && !value.IsNull() {
		n.Text = value.AsString()
	}
	return n
}

// jsonOf writes the simplest values itself. Most of a job's defaults are such, and cty's way for any value is slow.
func jsonOf(value cty.Value) string {
	switch {
	case value.IsNull():
	case value.Type() == cty.Bool:
		return strconv.FormatBool(value == cty.True)
	case value.Type() == cty.String:
		encoded, _ := json.Marshal(value.AsString()) // Every string has an encoding.
		return string(encoded)
	case value.Type() == cty.Number:
		number := value.AsBigFloat()
		if whole, accuracy := number.Int64(); accuracy == big.Exact && !number.Signbit() && whole < 1<<53 {
			return strconv.FormatInt(whole, 10)
		}
	}
	encoded, _ := ctyjson.SimpleJSONValue{Value: value}.MarshalJSON() // Only infinity fails, which Nomad refuses too.
	return string(encoded)
}

// newSetting is a leaf for one of Nomad's own attributes. Its value has the field's type.
func newSetting(f *schemaField, value cty.Value) *node {
	n := newLeaf(f.nodeName(), value)
	n.Public = value.Type() == cty.Number || value.Type() == cty.Bool
	if f.goType == durationType {
		nanoseconds, _ := value.AsBigFloat().Int64()
		n.Text = time.Duration(nanoseconds).String()
	}
	return n
}

func newText(name, text string) *node { return newLeaf(name, cty.StringVal(text)) }

func newUnknown(name string, origin spec.Origin) *node {
	return &node{Name: name, Kind: unknown, Sum: string(origin)}
}

// all gives the children of that name. Like the other look-ups, it takes nil for a node without any.
func (n *node) all(name string) (found []*node) {
	for _, child := range n.children() {
		if child.Name == name {
			found = append(found, child)
		}
	}
	return found
}

func (n *node) children() []*node {
	if n == nil {
		return nil
	}
	return n.Children
}

func (n *node) child(name string) *node { return n.labelled(name, "") }

func (n *node) labelled(name, label string) *node {
	for _, child := range n.children() {
		if child.Name == name && child.Label == label {
			return child
		}
	}
	return nil
}

func (n *node) is(text string) bool {
	return n != nil && n.Kind == leaf && n.Sum == newText("", text).Sum
}

func (n *node) isUnknown() bool { return n != nil && n.Kind == unknown }

func (n *node) isDerived() bool { return n != nil && n.Derived }

// hasUnknown looks at all below, too.
func (n *node) hasUnknown() bool {
	return n.isUnknown() || slices.ContainsFunc(n.children(), (*node).hasUnknown)
}

// take removes the children of that name, and gives them.
func (n *node) take(name string) []*node {
	taken := n.all(name)
	n.Children = slices.DeleteFunc(n.Children, func(child *node) bool { return child.Name == name })
	return taken
}

func (n *node) put(child *node) {
	n.take(child.Name)
	n.Children = append(n.Children, child)
}

func (n *node) putDefault(child *node) {
	if n.child(child.Name) == nil {
		n.Children = append(n.Children, child.derived())
	}
}

// copied passes each node of the copy through edit.
func (n *node) copied(edit func(*node)) *node {
	twin := *n
	twin.Children = make([]*node, len(n.Children))
	for i, child := range n.Children {
		twin.Children[i] = child.copied(edit)
	}
	edit(&twin)
	return &twin
}

func (n *node) derived() *node { return n.copied(func(twin *node) { twin.Derived = true }) }

// seal sorts the fields, keeping the order among blocks of one name, and computes the digests.
func (n *node) seal() {
	slices.SortStableFunc(n.Children, func(a, b *node) int {
		// The API holds these blocks in a map.
		if a.Name == b.Name && (a.Name == "volume" || a.Name == "envoy_gateway_bind_addresses") {
			return strings.Compare(a.Label, b.Label)
		}
		return strings.Compare(a.Name, b.Name)
	})
	parts, steady := []string{n.Name, n.Label, fmt.Sprint(n.Kind), n.Sum}, n.Kind != unknown || n.Sum != ""
	for _, child := range n.Children {
		child.seal()
		parts, steady = append(parts, child.digest), steady && child.digest != ""
	}
	if steady {
		n.digest = sumOf(fmt.Sprintf("%q", parts))
	}
}

// same is true only of nodes that are sure to be equal.
func same(a, b *node) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.digest != "" && a.digest == b.digest
}
