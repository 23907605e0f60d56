package service_test

import (
	"fmt"
	"image/jpeg"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/kinesix/kinesix/cmd/ingest/internal/camera"
	"github.com/kinesix/kinesix/cmd/ingest/internal/cameratest"
	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/testkit/feedtest"
)

const markup = `<img src=x onerror="alert(1)">`

// startCamera gives ten frames a second of a picture that ffmpeg's input options describe.
func startCamera(t *testing.T, input string) (_ *cameratest.MJPEG, url string) {
	needBrowser(t)
	server := &cameratest.MJPEG{Input: input, Rate: 10}
	return server, "http://" + server.Start(t) + "/"
}

func watch(t *testing.T, cameras string) (*cameratest.Service, *browser) {
	return watchOn(t, feedtest.StartServer(t), cameras)
}

func watchOn(t *testing.T, broker *feedtest.Server, cameras string) (*cameratest.Service, *browser) {
	service := cameratest.ServeOn(t, broker, cameras)
	return service, browse(t, service.Page+"?token="+service.Token)
}

func signal(t *testing.T, pid int, signal syscall.Signal) {
	t.Helper()
	if err := syscall.Kill(pid, signal); err != nil {
		t.Fatal(err)
	}
}

func (b *browser) seeLive() {
	b.t.Helper()
	b.see(".state, #summary, .notice", "1 of 1 camera up;live")
	b.expect(`$$(".fresh").length`, "1")
}

// seeNothingLive checks a page that cannot know how its one camera is.
func (b *browser) seeNothingLive(notice string) {
	b.t.Helper()
	b.see(".notice", notice)
	b.see(".state, .activity, .fps, .label", "unknown;Not known;")
	b.expect(`$$(".fresh, .lit, .open").length`, "0")
}

func TestPageShowsWhatMoved(t *testing.T) {
	t.Parallel()
	const square = " -f lavfi -i color=gray:s=6x6:r=30:d=2,noise=alls=100:all_seed=7,scale=48:48 -filter_complex overlay=x=152*t-48:y=48"
	_, still := startCamera(t, cameratest.Texture(256, 144))
	_, pan := startCamera(t, cameratest.Drift(256, 144))
	server, mover := startCamera(t, cameratest.Texture(256, 144)+square)
	list := func(more string) string {
		return fmt.Sprintf("cameras: [{name: mover, url: '%s'%s}, {name: still, url: '%s'}, {name: pan, url: '%s'}]", mover, more, still, pan)
	}
	service, b := watch(t, list(""))
	b.see(".activity", `Moving right, \d+% of the picture;Quiet for at least \d+ s;The whole view is moving right`)
	b.expect(`$$(".plot .moved").map((e) => e.getBBox().height > 20)`, "true,false,false")
	b.expect(`$$(".ways").map((e) => e.firstChild?.className)`, "moved,,panned")
	b.expect(`Math.abs(parseFloat($(".ways i").style.rotate)) < 0.3`, "true")
	b.expect(`$$(".plot").map((e) => e.ariaLabel).join()`, `The last 10 min: Up to \d+% of the picture moved.*: Nothing moved.*`)

	b.click(".features summary")
	b.see(".lane", `(y[1-6]\s+-?\d\.\d\d;?){6}`)

	// The time without frames stays hatched, and a new page has the history from before a reload.
	server.Paused.Store(true)
	b.see(".activity", "Nothing is being measured;.*")
	time.Sleep(time.Second)
	service.Reload(list(", regions: [{name: lane, y: 0.3, width: 1, height: 0.4}, {name: sky, width: 1, height: 0.1}]"))
	service.WaitForLog("msg=reloaded")
	server.Paused.Store(false)
	b.do(chromedp.Reload())
	b.click(`label:has([value="60"])`)
	b.see("#camera-mover .times", `1 min ago\s+30 s ago\s+now`)
	b.expect(`$(".measured").getAttribute("d")`, "(M[^M]+){2,}")
	b.expect(`$(".plot .moved").getBBox().x <= $(".measured").getBBox().x + 2`, "true")
	b.see(".open .where", "Whole picture;lane")
	b.see(".lit .tag", "lane")
	b.see(".events li:last-child", `\d\d.\d\d.\d\d\s+Whole picture\s+right\s+\d+ s`)

	const toAndFro = `{type: "end", start: 0, end: 9, wall: 0, vx: 1, vy: 4, speed: 60}`
	b.expect(`import("./events.js").then((m) => (m.drawEvents(window.list = document.createElement("ol"), [`+toAndFro+`], true), list.querySelector(".way").textContent))`, "several ways")
}

func TestPageClaimsNothingThatIsNotLive(t *testing.T) {
	t.Parallel()
	server, url := startCamera(t, cameratest.Drift(256, 144))
	service, b := watch(t, fmt.Sprintf("cameras: [{name: door, url: '%s'}]", url))
	b.seeLive()

	server.Paused.Store(true)
	b.see("#summary, .state, .error, .activity, .fps", "0 of 1 camera up;silent;Frames have stopped coming;Nothing is being measured;0.0 fps")
	b.expect(`$$(".fresh").length`, "0")
	server.Paused.Store(false)
	b.seeLive()

	b.do(call(network.ClearBrowserCookies, cdp.Empty{}))
	b.seeNothingLive("This browser is not signed in.*needs its token.*")
	b.do(chromedp.Reload())
	b.seeLive()

	signal(t, service.PID, syscall.SIGSTOP)
	b.seeNothingLive("The service does not answer.*")
	signal(t, service.PID, syscall.SIGCONT)
	b.seeLive()

	service.Kill()
	b.seeNothingLive(`The service does not answer. Nothing here is newer than \d+.\d\d.\d\d.*`)
	b.do(chromedp.EmulateViewport(320, 400))
	b.expect(`(scrollTo(0, 1000), [scrollY > 100, $(".notice").getBoundingClientRect().top > 0, document.title])`, "true,true,The service does not answer.*")
}

func TestPageTellsAWrongPasswordFromNoAnswer(t *testing.T) {
	needBrowser(t)
	t.Setenv("KINESIX_PAGE_PASSWORD", "old")
	first := cameratest.Serve(t, "cameras: []")
	b := browse(t, strings.Replace(first.Page, "//", "//kinesix:old@", 1))
	b.see("#summary", "No cameras")
	first.Interrupt()
	t.Setenv("KINESIX_PAGE_PASSWORD", "new")
	cameratest.Serve(t, "cameras: []", "--listen", strings.Trim(strings.TrimPrefix(first.Page, "http:"), "/"))
	b.see(".notice", "This browser is not signed in.*password.*")
}

func TestPageSaysWhyFramesAreNotStored(t *testing.T) {
	t.Parallel()
	_, url := startCamera(t, cameratest.Drift(256, 144))
	broker := feedtest.StartServer(t)
	_, b := watchOn(t, broker, fmt.Sprintf("cameras: [{name: door, url: '%s'}]", url))
	b.seeLive()
	broker.Kill()
	b.see(".notice, .state", "Frames are not being stored.*broker.*;not stored")
	broker.Start()
	b.seeLive()
}

func TestPageFollowsReloads(t *testing.T) {
	t.Parallel()
	server, url := startCamera(t, cameratest.Texture(256, 144))
	list := func(names ...string) string {
		text := "cameras:\n"
		for _, name := range names {
			text += fmt.Sprintf("- {name: '%s', url: '%s'}\n", name, url)
		}
		return text
	}
	long := strings.Repeat("W", 100)
	service, b := watch(t, "cameras: []")
	b.see("#summary, h2", "No cameras;No cameras yet")
	service.Reload(list("a+", markup))
	b.see("h2", regexp.QuoteMeta("a+;"+markup))

	service.Reload(list("a+") + "- {name: b, '" + markup + "': 1}")
	b.see(".notice", "The last reload was refused.*line 3.*<img src=x.*")
	b.do(chromedp.Reload())
	b.see(".notice, h2", regexp.QuoteMeta("The last reload was refused")+".*;a\\+;<img.*")

	service.Reload(list(long, "a*", "a+"))
	b.see("#summary, .notice, h2", regexp.QuoteMeta("3 of 3 cameras up;"+long+";a*;a+"))

	server.Paused.Store(true)
	b.see("#summary", "0 of 3 cameras up")
	for _, name := range []string{long, `a\*`} {
		b.expect(`$("#summary").hash != location.hash`, "true")
		b.click("#summary")
		b.see(":target h2", name)
	}

	b.do(chromedp.EmulateViewport(320, 640))
	b.expect(`$$("details").map((e) => e.open = true).length`, "6")
	b.expect(`$$("article").map((e) => e.offsetTop).every((top, i, all) => !i || top > all[i - 1])`, "true")
	b.expect(`$$("html, article, h2, dd, #controls").filter((e) => e.scrollWidth > e.clientWidth).map((e) => e.tagName)`, "")
	for theme, ground := range map[string]string{"dark": `rgb\(\d\d, .*`, "light": `rgb\(2\d\d, .*`} {
		features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: theme}}
		b.do(call(emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features}))
		b.expect(`getComputedStyle(document.body).backgroundColor`, ground)
	}
}

func TestHungCamerasDoNotHoldUpThePage(t *testing.T) {
	t.Parallel()
	_, url := startCamera(t, cameratest.Drift(128, 96))
	// These stay live for seconds without giving a picture, as a camera that has just hung does.
	const hung = 8
	list := "cameras:\n"
	for i := range hung {
		list += fmt.Sprintf("- {name: hung%d, url: '%s', max_fps: 0.2}\n", i, url)
	}
	service, b := watch(t, list+fmt.Sprintf("- {name: well, url: '%s'}", url))
	b.do(chromedp.EmulateViewport(2000, 2000))
	service.WaitFor(slices.Repeat([]camera.State{camera.Live}, hung+1)...)
	b.expect(`$$(".fresh").length`, fmt.Sprint(hung+1))

	b.expect(`(window.seen = [], new PerformanceObserver((list) => seen.push(...list.getEntries())).observe({type: "resource"}))`, "undefined")
	for source, pid := range cameratest.Children(service.PID) {
		if source != "well" {
			signal(t, pid, syscall.SIGSTOP)
		}
	}
	b.see("#summary", "1 of 9 cameras up")
	b.expect(`seen.filter((e) => e.name.endsWith("well/picture") && e.responseStatus == 200).length >= 5`, "true")
	b.expect(`seen.filter((e) => e.name.endsWith("/picture") && ![200, 204, 304].includes(e.responseStatus)).map((e) => e.name)`, "")
	const mostAtOnce = `Math.max(...seen.map((a) => seen.filter((b) => b.startTime <= a.startTime && a.startTime < b.responseEnd).length))`
	b.expect(mostAtOnce, "[1-5]")
}

func TestCardsOutOfViewCostNothing(t *testing.T) {
	t.Parallel()
	_, url := startCamera(t, cameratest.Drift(256, 144))
	service, b := watch(t, fmt.Sprintf("cameras: [{name: a, url: '%s'}, {name: b, url: '%[1]s'}]", url))
	b.do(chromedp.EmulateViewport(320, 400), chromedp.Reload())
	b.see("#summary", "2 of 2 cameras up")
	const asked = `performance.getEntriesByType("resource").filter((e) => e.name.includes("/live/%s/")).length`
	b.expect(fmt.Sprintf(asked+" > 20", "a"), "true")
	b.expect(fmt.Sprintf(asked, "b"), "0")
	b.expect(`(scrollTo(0, 5000), $$(".frame").map((e) => e.matches(".fresh")))`, "false,true")

	const hide = `(Object.defineProperty(document, "hidden", {value: %t, configurable: true}), document.dispatchEvent(new Event("visibilitychange")))`
	b.expect(fmt.Sprintf(hide, true), "true")
	b.see(".state", "unknown;unknown") // or it would show old news on its return
	b.expect(`(window.hiddenAt = performance.now(), performance.clearResourceTimings())`, "undefined")
	time.Sleep(time.Second)
	b.expect(`performance.getEntriesByType("resource").filter((e) => e.startTime > hiddenAt).length`, "[0-2]") // a round may be ending
	b.expect(fmt.Sprintf(hide, false), "true")
	b.see(".state", "live;live")

	_, body := service.Get("cameras/a/picture")
	if picture, err := jpeg.DecodeConfig(strings.NewReader(body)); err != nil || picture.Width != 640 {
		t.Errorf("the picture is %+v: %v", picture, err)
	}
}

func TestDrawnShapesAreAcceptedAndShown(t *testing.T) {
	t.Parallel()
	_, url := startCamera(t, cameratest.Drift(256, 144))
	list := fmt.Sprintf("cameras:\n  - name: door\n    url: %s\n", url)
	service, b := watch(t, list)
	b.seeLive()
	b.click(".draw")
	const yaml, name = `$("textarea").value`, `null: #1, {"é"} ` + markup

	x1, y1 := b.point(".sketch", 0.75, 0.5)
	x2, y2 := b.point(".sketch", 0.25, 1.05) // past the edge
	b.do(chromedp.DragAndDropXY(x1, y1, x2, y2), chromedp.Focus(chromedp.CSS("[name=name]")),
		chromedp.KeyEvent(kb.End+strings.Repeat(kb.Backspace, len("region1"))))
	b.see(".next", "Give the region a name.")
	b.do(chromedp.KeyEvent(name))
	b.expect(yaml, `.*x: 0.25, y: 0.5, width: 0.5, height: 0.5}\n`)
	list += evaluate[string](b, yaml)
	b.click("[name=copy]")
	b.see(".copied", "Copied")

	// The rest is done with the keyboard alone.
	b.do(chromedp.Focus(chromedp.CSS("[name=list]")), chromedp.KeyEvent(kb.ArrowRight+kb.Tab+kb.ArrowRight+kb.Tab),
		chromedp.KeyEvent(kb.Enter+kb.ArrowUp+kb.Enter+kb.ArrowUp+kb.Enter))
	b.see(".next", "The corners lie on one line.*")
	b.do(chromedp.KeyEvent(kb.Backspace), chromedp.KeyEvent(kb.ArrowLeft+kb.ArrowUp, chromedp.KeyModifiers(kb.ModifierShift)), chromedp.KeyEvent(kb.Enter))
	b.expect(yaml, regexp.QuoteMeta("    masks:\n      - {polygon: [[0.5, 0.5], [0.5, 0.49], [0.4, 0.38]]}\n"))
	list += evaluate[string](b, yaml)
	b.do(chromedp.KeyEvent(kb.Escape))
	b.expect(`[document.activeElement.className, $$(".view canvas").length]`, "draw,1")

	service.Reload(list)
	b.expect(`$$(".shape polygon").map((e) => e.getAttribute("points")).join(";")`, "0.5,0.5 0.5,0.49 0.4,0.38;0.25,0.5 0.75,0.5 0.75,1 0.25,1")
	b.see(".notice, .tag", regexp.QuoteMeta(name))

	b.click(".draw")
	b.do(chromedp.Focus(chromedp.CSS("[name=list]:checked")), chromedp.KeyEvent(kb.ArrowLeft+kb.Tab+kb.ArrowLeft+kb.Tab+strings.ToUpper(name)),
		chromedp.DragAndDropXY(x1, y1, x2, y2))
	b.see(".next", "The camera has a region of that name.")
}

func TestPageShowsTheCurrentLabel(t *testing.T) {
	t.Parallel()
	_, url := startCamera(t, cameratest.Drift(256, 144))
	service, b := watch(t, fmt.Sprintf("cameras: [{name: front door, url: '%s'}]", url))
	b.seeLive()
	nc := feedtest.Connect(t, service.Broker)
	for _, step := range []struct{ message, want string }{
		{fmt.Sprintf(`{"run":%q,"label":%q,"probability":0.87}`, service.Statuses()[0].Run, markup), regexp.QuoteMeta(markup) + " · 87%"},
		{`{"label":"long ago","wall":"2020-01-01T00:00:00Z"}`, ""},
		{`{"label":"walking"}`, "walking"},
	} {
		for _, message := range []string{step.message, "not JSON", `{"run":"earlier","label":"wrong"}`} {
			if err := nc.Publish(feed.Labels.Subject("front door"), []byte(message)); err != nil {
				t.Fatal(err)
			}
		}
		b.see(".label", step.want)
	}
}
