package dynamic_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/test/fixture"
)

func wantLoss[T any](t *testing.T, m *dynamic.Message, path string) {
	t.Helper()
	if got, err := dynamic.Get[T](m, path); !errors.Is(err, dynamic.ErrValue) || !strings.Contains(err.Error(), path) {
		t.Errorf("Get[%T](%s) = %v, %v", got, path, got, err)
	}
}

func TestGetLosesNothing(t *testing.T) {
	m := order(sample + `placed { seconds: 1 nanos: 2 } wait { seconds: 315576000000 } total: 0.1`)
	fixture.WantGet(t, m, "items[1].count", int8(-2))
	fixture.WantGet(t, m, "items[1].count", float32(-2))
	fixture.WantGet(t, m, "items[0].price", float64(float32(0.1)))
	fixture.WantGet(t, m, "items[0].state", "STATE_PAID")
	fixture.WantGet[any](t, m, "items[0].state", protoreflect.EnumNumber(1))
	fixture.WantGet(t, m, "order_id", []byte("o1"))
	fixture.WantGet(t, m, "sizes", []uint16{3, 600, 900})
	fixture.WantGet[any](t, m, "sizes", []any{int32(3), int32(600), int32(900)})
	fixture.WantGet(t, m, "stock", map[string]int{"fig": 0, "pear": 2})
	fixture.WantGet(t, m, "seats[5]", map[string]any{"name": "Bo", "email": "bo@x"})
	fixture.WantGet(t, m, "items[*].tags", [][]string{{"x", "y"}, {}, {"z"}})
	fixture.WantGet(t, m, "placed", time.Unix(1, 2).UTC())
	wantLoss[int32](t, m, "items[0].count")
	wantLoss[float64](t, m, "items[0].count")
	wantLoss[uint64](t, m, "items[1].count")
	wantLoss[int64](t, m, "items[1].serial")
	wantLoss[string](t, m, "items[1].count")
	wantLoss[int](t, m, "items[1].price")
	wantLoss[float32](t, m, "total")
	wantLoss[[]byte](t, m, "sizes")
	wantLoss[time.Duration](t, m, "wait")
	wantLoss[time.Time](t, m, "wait")
}

func TestGetThroughAFilter(t *testing.T) {
	m := order(sample)
	fixture.WantGet(t, m, `items[sku == "a"].tags`, []string{"x", "y"})
	fixture.WantGet(t, m, `items[sku != "b"].tags`, [][]string{{"x", "y"}, {"z"}})
	fixture.WantGet(t, m, `items[sku != "b"].tags[*]`, []string{"x", "y", "z"})
	fixture.WantGet(t, m, `flags[*].as(float32)`, []float32{1, -2})
	fixture.WantGet(t, order(`extra { fields { key: "a" value { list_value { values { number_value: 2 } } } } }`), `extra.fields[*].list_value`, []float64{2})
	fixture.WantGet(t, order(`mask { paths: "a" paths: "b" }`), `..paths`, []string{"a", "b"})
	fixture.WantGet[any](t, m, `stock`, map[string]any{"fig": int32(0), "pear": int32(2)})
	if _, err := dynamic.Get[[]string](m, `items[*].tags`); !errors.Is(err, dynamic.ErrAmbiguous) {
		t.Errorf("several lists as one give %v", err)
	}
}

func TestABuilderGivesNoCopyThatLooksLikeAChild(t *testing.T) {
	b := order(sample).ToBuilder()
	_, one := dynamic.Get[*dynamic.Builder](b, "buyer")
	_, list := dynamic.Get[[]*dynamic.Builder](b, "items")
	_, optional := dynamic.GetOr[*dynamic.Builder](b, "buyer", nil)
	for _, err := range []error{one, list, optional} {
		if !errors.Is(err, dynamic.ErrValue) || !strings.Contains(err.Error(), "FieldBuilder") {
			t.Errorf("got %v", err)
		}
	}
}
