package store

import (
	"context"
	"errors"
	"strings"
	"sync"

	"github.com/google/uuid"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// ChosenSecret is what a create of a token with a SecretID needs.
var ChosenSecret = Novelty{Argument: "secret_id_wo", Since: "2.0.3"}

// secretLocks has a mutex for each chosen secret, so that of two creates with the same one, the second finds the first.
var secretLocks sync.Map

// tokens can also be created with a secret that the user has chosen.
type tokens struct{ labelled[Token] }

// Create needs no label for a chosen secret: the accessor ID is then ours to choose too, and finds the token after a lost answer.
func (s tokens) Create(ctx context.Context, client cluster.Client, key ObjectKey, value Token) (*Object[Token], error) {
	if value.SecretID == "" {
		return s.labelled.Create(ctx, client, key, value)
	}
	kept, _ := secretLocks.LoadOrStore(strings.ToLower(value.SecretID), &sync.Mutex{})
	lock, _ := kept.(*sync.Mutex)
	lock.Lock()
	defer lock.Unlock()

	if err := checkSecretIsFree(ctx, client, value.SecretID); err != nil {
		return nil, err
	}
	value.AccessorID = uuid.NewString()
	key = ObjectKey{Name: value.AccessorID}
	stored, err := s.Named.Create(ctx, client, key, value)
	switch {
	case errors.Is(err, cluster.ErrNoSuchToken):
		return nil, ChosenSecret.refusal("the server that took the write is older")
	case cluster.MayHaveLanded(err):
		return &Object[Token]{Key: key, Value: value, Unconfirmed: err}, err
	}
	return stored, err
}

// Update leaves the secret out, since Nomad never changes it.
func (s tokens) Update(ctx context.Context, client cluster.Client, live *Object[Token], value Token) (*Object[Token], error) {
	value.SecretID = ""
	return s.labelled.Update(ctx, client, live, value)
}

// checkSecretIsFree stands in for a check that Nomad lacks. Of two tokens with one secret, the newer hides the older,
// which may be a management token, and the delete of either makes the secret useless.
func checkSecretIsFree(ctx context.Context, client cluster.Client, secret string) error {
	const summary = "Another token has this secret"
	const remedy = "Nothing was created. Give secret_id_wo another value. To replace a token and keep its secret, " +
		"leave out create_before_destroy."
	holder, err := client.As(secret).Self(ctx)
	denied, isDenied := errors.AsType[*cluster.DeniedError](err)
	switch {
	case err == nil:
		taken := notice.New(summary, "The token %q (%s) has the secret in secret_id_wo. %s", holder.Name, holder.AccessorID, remedy)
		if holder.Type == Management {
			// The apply after an import would turn it into a client token.
			return taken
		}
		return &ExistsError{Key: ObjectKey{Name: holder.AccessorID}, Notice: taken}
	case isDenied && denied.HasExpired():
		return notice.New(summary, "An expired token that Nomad has yet to collect has the secret in secret_id_wo. %s", remedy)
	case isDenied:
		return nil
	}
	return err
}
