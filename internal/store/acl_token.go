package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
)

// Tokens is their store. A key is the accessor ID.
var Tokens Store[Token] = tokens{labelled[Token]{
	Named: Named[Token]{
		Noun: "ACL token", Route: "/v1/acl/token", ReadNeeds: needsManagement, WriteNeeds: needsManagement,
		DeleteNeedsCopy: true,
		// With its secret, an update would bring back a token that was revoked a moment ago, from Nomad 2.0.3 on.
		Unsent:  []string{"SecretID"},
		Secrets: func(t Token) []string { return []string{t.SecretID} },
		Text:    func(t *Token) *string { return &t.Name },
	},
	id: func(t Token) string { return t.AccessorID },
	list: func(ctx context.Context, client cluster.Client, label string) ([]Token, error) {
		return cluster.Call[[]Token](ctx, client, tokenList(fmt.Sprintf("Name contains %q", label)))
	},
}}

// A Token leaves out of a write what Nomad has assigned, so that the live values are sent back.
// Nomad takes an update without the ExpirationTime to mean that the token never expires.
type Token struct {
	AccessorID, SecretID string `json:",omitempty"`
	Name, Type           string
	Policies             []string
	Roles                []api.ACLTokenRoleLink
	Global               bool
	ExpirationTTL        Duration  `json:",omitzero"`
	CreateTime           time.Time `json:",omitzero"`
	ExpirationTime       time.Time `json:",omitzero"`
}

// shown leaves out the names of the roles, which Nomad adds.
func (t Token) shown() Token {
	t.Roles = slices.Clone(t.Roles)
	for i := range t.Roles {
		t.Roles[i].Name = ""
	}
	return t
}

func tokenList(filter string) cluster.Request {
	return cluster.Request{Path: "/v1/acl/tokens", Query: query("filter", filter), Needs: needsManagement}
}

// ListTokens gives those whose accessor ID has the prefix, without their secrets.
func ListTokens(ctx context.Context, client cluster.Client, prefix string) ([]Token, error) {
	listed, err := listByUUID(ctx, client, tokenList(""), prefix, func(t Token) string { return t.AccessorID })
	if err != nil || !slices.ContainsFunc(listed, func(t Token) bool { return len(t.Roles) > 0 }) {
		return listed, err
	}
	// The list lacks the names of roles, and still has those that were deleted.
	roles, err := ListRoles(ctx, client)
	names := map[string]string{}
	for _, role := range roles {
		names[role.ID] = role.Name
	}
	for i, token := range listed {
		listed[i].Roles = nil
		for _, link := range token.Roles {
			if name, exists := names[link.ID]; exists {
				listed[i].Roles = append(listed[i].Roles, api.ACLTokenRoleLink{ID: link.ID, Name: name})
			}
		}
	}
	return listed, err
}

// OwnToken stands for the accessor ID of the client's token in LookUpToken.
const OwnToken = "self"

// LookUpToken is nil only if Nomad itself says that there is no such token.
func LookUpToken(ctx context.Context, client cluster.Client, accessor string) (*Object[Token], error) {
	if accessor == OwnToken {
		own, err := client.Self(ctx)
		if err != nil {
			return nil, err
		}
		accessor = own.AccessorID
	}
	return Tokens.Get(ctx, client, ObjectKey{Name: accessor})
}

// CheckToken refuses what Nomad would. The limits of the TTL are the cluster's own.
func CheckToken(t Token) error {
	switch linked := len(t.Policies)+len(t.Roles) > 0; {
	case t.Type == Management && linked:
		return errors.New(`a management token can have no policies and no role; remove them, or set type to "client"`)
	case t.Type == Management && t.SecretID != "":
		return errors.New(`Nomad takes a chosen secret only for a client token; remove secret_id_wo, or set type to "client"`)
	case t.Type != Management && !linked:
		return errors.New("a client token needs policies, or a role block")
	}
	return nil
}

// CheckUUID refuses anything else, without repeating it.
func CheckUUID(text string) error {
	if !cluster.IsUUID(text) {
		return errors.New("must be a UUID: 32 hexadecimal digits, in groups of 8, 4, 4, 4 and 12")
	}
	return nil
}
