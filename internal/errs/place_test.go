package errs

import "testing"

type field bool

func (f field) IsSecret() bool { return bool(f) }

func TestPlace(t *testing.T) {
	place := Place{Name("users", field(false)), Key(`"ann"`), Name("vaults", field(true)), Index(2), Name("keys", nil), Key(`"a[1]"`)}
	masked, secret := place.Masked(false)
	inSecret, _ := place[:2].Masked(true)
	public, isPublicSecret := place[:2].Masked(false)
	for got, want := range map[string]string{
		place.String():           `users["ann"].vaults[2].keys["a[1]"]`,
		place.Starred().String(): `users[*].vaults[*].keys[*]`,
		masked.String():          `users["ann"].vaults[2].keys[*]`,
		inSecret.String():        `users[*]`,
		public.String():          `users["ann"]`,
		Place{}.String():         `.`,
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if !secret || isPublicSecret {
		t.Errorf("the whole place is secret: %v; its start is: %v", secret, isPublicSecret)
	}
}

func TestCopiesOfAnErrorHavePlacesOfTheirOwn(t *testing.T) {
	first := New(ErrValue, "too large")
	first.Prepend(Name("count", nil))
	second := *first
	first.Prepend(Name("items", nil), Index(0))
	second.Prepend(Name("total", nil))
	if a, b := first.Place().String(), second.Place().String(); a != "items[0].count" || b != "total.count" {
		t.Errorf("got %s and %s", a, b)
	}
}
