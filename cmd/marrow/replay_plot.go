package main

import (
	"path/filepath"

	"github.com/dustin/go-humanize"

	"github.com/marrow/marrow/internal/chart"
	"github.com/marrow/marrow/store"
)

// curveCapacities are the default under --plot. They are about evenly spaced on its logarithmic axis.
var curveCapacities = []string{"0.1%", "0.2%", "0.5%", "1%", "2%", "5%", "10%", "20%", "50%", "100%"}

// newCurves returns a chart with an empty line for each policy.
func newCurves(trace string, w *workload, policies []store.Policy) chart.Lines {
	c := chart.Lines{
		Title: filepath.Base(trace) + ": " + w.String(),
		X:     chart.Axis{Name: "Capacity in keys (log scale)", Format: humanize.Commaf},
		Y:     chart.Axis{Name: "Hit ratio", Format: func(percent float64) string { return humanize.Ftoa(percent) + "%" }},
	}
	for _, policy := range policies {
		c.Lines = append(c.Lines, chart.Line{Name: policy.String()})
	}
	return c
}
