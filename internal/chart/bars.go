package chart

import (
	"github.com/go-analyze/charts/chartdraw"
)

const (
	rowHeight = 26
	barHeight = 16
)

// Bars is a chart of horizontal bars, from the top down. Each has its figure at its end, so there is no scale.
type Bars struct {
	Title string
	Bars  []Bar
	// Mark, unless its Value is 0, is a dashed line across the bars with its Label below.
	Mark Bar
}

// Bar is a value of at least 0.
type Bar struct {
	Label  string // before the bar; up to about 60 characters fit
	Value  float64
	Figure string // after the bar, such as "1.5 MiB"
}

// SVG draws the chart.
func (b Bars) SVG() ([]byte, error) {
	if len(b.Bars) == 0 {
		return nil, errEmpty
	}
	c := frame(b.Title, rowHeight*len(b.Bars)+24)
	c.XAxis.Style, c.YAxis.Style = chartdraw.Hidden(), chartdraw.Hidden()
	top := 0.0
	for _, bar := range append([]Bar{b.Mark}, b.Bars...) {
		if !drawable(bar.Value) {
			return nil, errRange
		}
		top = max(top, bar.Value)
	}
	if top == 0 {
		top = 1
	}
	if b.Mark.Value > 0 {
		c.Height += rowHeight
		c.Background.Padding.Bottom += rowHeight
	}
	c.XAxis.Range = &chartdraw.ContinuousRange{Max: top}
	c.YAxis.Range = &chartdraw.ContinuousRange{Max: float64(len(b.Bars))}
	c.Series = []chartdraw.Series{barSeries{chart: b}}
	return render(c)
}

// barSeries is a series of our own, because the library's bars cannot be marked at a given value.
type barSeries struct {
	chartdraw.ContinuousSeries
	chart Bars
}

func (s barSeries) Render(r chartdraw.Renderer, canvas chartdraw.Box, x, _ chartdraw.Range, defaults chartdraw.Style) {
	const gap, baseline = 8, 4
	font := text.InheritFrom(defaults)
	measure := func(label string) int { return chartdraw.Draw.MeasureText(r, label, font).Width() }
	var labels, figures int
	for _, bar := range s.chart.Bars {
		labels, figures = max(labels, measure(bar.Label)), max(figures, measure(bar.Figure))
	}
	left := canvas.Left + min(labels+labels/20, canvas.Width()*2/3) + 2*gap // a viewer's font may be wider
	x.SetDomain(max(canvas.Right-left-figures-gap, 1))

	if mark := s.chart.Mark; mark.Value > 0 {
		at := left + x.Translate(mark.Value)
		chartdraw.Style{StrokeColor: palette[1], StrokeWidth: 1.5, StrokeDashArray: dashes}.WriteDrawingOptionsToRenderer(r)
		r.MoveTo(at, canvas.Top)
		r.LineTo(at, canvas.Bottom+gap)
		r.Stroke()
		r.ResetStyle()
		chartdraw.Draw.Text(r, mark.Label, at-measure(mark.Label)/2, canvas.Bottom+rowHeight, font)
	}
	for i, bar := range s.chart.Bars {
		middle, right := canvas.Top+i*rowHeight+rowHeight/2, left+x.Translate(bar.Value)
		box := chartdraw.Box{Left: left, Right: right, Top: middle - barHeight/2, Bottom: middle + barHeight/2, IsSet: true}
		chartdraw.Draw.Box(r, box, chartdraw.Style{FillColor: palette[0]})
		chartdraw.Draw.Text(r, bar.Label, canvas.Left, middle+baseline, font)
		chartdraw.Draw.Text(r, bar.Figure, right+gap, middle+baseline, font)
	}
}
