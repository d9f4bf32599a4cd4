package dynamic

import "github.com/dynpb/dynpb/internal/path"

// WithSecrets returns the same types as a load of their own, in which a field is also secret
// if its options meet a condition. The condition is what ..option( ) takes in a path, such as
// "acme.pii" or "acme.level >= CONFIDENTIAL". An option that the load lacks is [ErrName].
//
// In every load, a field is secret if it is marked debug_redact, or if one of its custom
// options is set to an enum value that is so marked. Secret fields are masked by String, by
// slog and by [Redact], no error quotes them, and ..option(debug_redact) matches them all.
func (r *Resolver) WithSecrets(condition string) (*Resolver, error) {
	rule, err := path.SecretRule(r.schema(), condition)
	if err != nil {
		return nil, failed("WithSecrets", err)
	}
	return resolverOf(r.schema().WithSecrets(rule)), nil
}

// CanHoldSecret reports whether the type has a secret field at any depth, or an Any, which
// may hold one. It costs nothing, so an interceptor can ask it of every message.
func (t *Type) CanHoldSecret() bool { return t.table() != nil && t.table().CanHoldSecret() }
