package strs

import (
	"fmt"
	"strconv"
)

// This file writes counts and sizes for people to read.

// Number writes n, which is not negative, with commas between thousands.
func Number[N int | int64](n N) string {
	text := strconv.FormatInt(int64(n), 10)
	for at := len(text) - 3; at > 0; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return text
}

// Count gives "1 field" or "2,000 fields".
func Count[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Number(n) + " " + noun
}

// Size gives "12 B" or "3.4 MiB".
func Size[N int | int64](bytes N) string {
	if bytes < 1024 {
		return strconv.Itoa(int(bytes)) + " B"
	}
	const prefixes = "KMGTPE"
	size, unit := float64(bytes)/1024, 0
	for ; size >= 1023.95; unit++ {
		size /= 1024
	}
	return fmt.Sprintf("%.1f %ciB", size, prefixes[unit])
}

// Percent writes a share from 0 to 1. Only none is 0% and only all is 100%.
func Percent(share float64) string {
	switch {
	case share <= 0:
		return "0%"
	case share >= 1:
		return "100%"
	case share < 0.001:
		return "<0.1%"
	}
	return fmt.Sprintf("%.1f%%", min(100*share, 99.9))
}
