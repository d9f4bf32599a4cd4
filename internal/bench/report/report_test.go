package report

import (
	"testing"
	"time"
)

func TestFigures(t *testing.T) {
	for _, c := range [][2]string{
		{Ratio(GeometricMean([]float64{1, 4, 16})), "4.0×"},
		{Ratio(0.934), "0.93×"},
		{Ratio(123.4), "123×"},
		{Time(870 * time.Nanosecond), "0.87 µs"},
		{Time(15400 * time.Microsecond), "15 ms"},
		{Time(4830 * time.Millisecond), "4.8 s"},
		{Size(0), "0 kB"},
		{Size(21_429_847), "21 MB"},
		{Size(1_610_000_000), "1.6 GB"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}
