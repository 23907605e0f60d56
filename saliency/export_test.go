package saliency

// ReportAsMeasured measures the frame again at the configured contrast floor, and reports
// it whether or not noise could explain it. That shows the scales' own tuning, which takes
// stimuli too faint to count as motion.
func (a *Analyzer) ReportAsMeasured() {
	a.scene.contrast = 1
	a.scene.track()
	a.scene.background.moves = true
}
