"""What the report of a run shows, against its CSV files."""

import os
import re
import subprocess
from collections import defaultdict
from urllib.parse import unquote

import matplotlib.image
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

from browser import BrowserTest, to_number
from support import EXAMPLES, ONE_FLOW, ROOT

NASTY = "</script><img src=x onerror=\"document.title='hit'\"><!-- & ${a} '"
TOPOLOGY = "Topology and its busiest links"
NAME_OF_FOCUS = """(at => at.ariaLabel || (at.labels?.[0] ?? at).firstChild.textContent)(
    document.activeElement)"""
OVER_TIME = ("Queue length", "Sending rate", "Time paused")


class RunTest(BrowserTest):

    def open_example(self, name, *settings):
        self.simulate(f"--scenario={EXAMPLES}/{name}.json", *(f"--set={text}" for text in settings))
        return self.open()

    def read_span(self, title):
        left, right = (self.list_marks(title, ".role-axis-domain")[0][side]
                       for side in ("left", "right"))
        return [self.read_time(title, x) for x in (left, right)]

    def assert_span(self, start, end):
        for title in OVER_TIME:
            fields = self.find_figure(title).find_elements(By.TAG_NAME, "input")
            for shown in self.read_span(title), [
                    float(field.get_property("value")) for field in fields
            ]:
                for time, expected in zip(shown, (start, end)):
                    self.assertAlmostEqual(time, expected, delta=(end - start) / 200, msg=title)


class Content(RunTest):

    def test_the_first_screen_says_where_the_time_goes_and_what_is_to_blame(self):
        self.open_example("straggler")
        for shown, row in zip(self.read_table("What lengthens the critical path"),
                              self.rows("blame.csv")):
            self.assertEqual(shown["GPU or link"],
                             f"{row['kind']} {row['node']}-{row['peer']}".rstrip("-"))
        self.assertEqual([row["Place"] for row in self.read_table("Faults")][0], "GPU 11")
        figure = self.find_figure("Where the time goes")
        self.assertLess(figure.location["y"], 700)
        for row in self.rows("breakdown.csv"):
            self.assertEqual(row["cause"] in figure.text, float(row["time_ns"]) > 0, row)

    def test_faults_are_listed_and_marked(self):
        text = self.open_example("link-faults")
        faults = self.rows("faults.csv")
        for shown, row in zip(self.read_table("Faults"), faults, strict=True):
            self.assertEqual(
                (shown["Place"], shown["Flows hit"], shown["Their numbers"].replace(",", "")),
                (f"{row['node']} to {row['peer']}", row["flows"], row["flow_numbers"]))
            self.assert_shows(shown["Drops"], row["drops"])
        self.assertEqual([int(row["flows"]) > 0 for row in faults], [True, True, True, False])
        self.assertIn(f"{self.summary()['drops']:,} of the run's {self.summary()['drops']:,} drops",
                      text)
        for title in OVER_TIME[:2]:
            per_ns = 1e-3 if "µs" in self.list_texts(title, "axis-title")[0] else 1e-6
            for rule, row in zip(self.list_marks(title, ".faults"), faults, strict=True):
                self.assertAlmostEqual(
                    self.read_time(title, rule["x"]) / per_ns, float(row["start_ns"]),
                    delta=self.summary()["simulated_ns"] / 300)
        self.assertEqual(len(self.list_marks(TOPOLOGY, ".faults")), 3)
        self.assertLessEqual({"F0, F3", "F1", "F2"},
                             {box["text"]
                              for box in self.list_marks(TOPOLOGY, "text")})

    def test_calls_are_ranked_by_their_time(self):
        self.open_example("training")
        times = defaultdict(float)
        for row in self.rows("collectives.csv"):
            times[row["collective"], row["algorithm"],
                  row["ranks"]] += float(row["mean_rank_time_ns"]) * int(row["ranks"]) / 32
        job, = self.rows("jobs.csv")
        for shown, kind in zip(self.read_table("Calls"), sorted(times, key=times.get, reverse=True),
                               strict=True):
            self.assertEqual((shown["Call"], shown["Algorithm"], shown["Ranks"]), kind)
            self.assert_shows(shown["Of the job (%)"], times[kind] / float(job["time_ns"]), 100)
        self.assertEqual(len(self.list_marks("Time in each kind of call", "rect")), len(times))
        self.assertGreater(len({bar["fill"]
                                for bar in self.list_marks("Timeline", "rect")}),
                           len({kind[:2]
                                for kind in times}))

    def test_each_call_is_a_bar_of_its_own_that_tells_its_time(self):
        self.open_example("collectives")
        bars = self.list_marks("Timeline", "rect")[:14]
        for bar, after in zip(bars, bars[1:]):
            self.assertNotEqual((bar["fill"], bar["opacity"]), (after["fill"], after["opacity"]))
        call = self.rows("collectives.csv")[5]
        tip = self.move((bars[5]["x"], bars[5]["y"]))
        time = re.search(
            r"rank 0, iteration 0: all-reduce of 16777216 bytes \(tree\) takes (\S+) µs", tip)[1]
        self.assertLessEqual(
            to_number(time) * 1e3,
            float(call["end_ns"]) - float(call["first_entry_ns"]) + 500)
        self.assertAlmostEqual(
            to_number(time),
            self.read_time("Timeline", bars[5]["right"]) -
            self.read_time("Timeline", bars[5]["left"]), delta=to_number(time) / 50)

    def test_parties_have_their_limits_and_an_idle_network_looks_idle(self):
        self.open_example("federated-arbiter", "jobs.0.iterations=5")
        rounds = self.rows("federated.csv")
        for shown, row in zip(self.read_table("Rounds"), rounds, strict=True):
            self.assertEqual((shown["Round"], shown["Party"]), (row["iteration"], row["party"]))
            self.assert_shows(shown["Limit (Gb/s)"].replace("none", "0"), row["rate_limit_gbps"])
        self.assertEqual(len(self.list_marks("Rate limit of each party", "symbol")),
                         sum(float(row["rate_limit_gbps"]) > 0 for row in rounds))
        self.assertLess(max(float(row["utilisation"]) for row in self.rows("ports.csv")), 0.1)
        idle = self.list_marks(TOPOLOGY, ".role-legend-band")[0]["fill"]
        self.assertEqual({link["stroke"] for link in self.list_marks(TOPOLOGY, ".links")}, {idle})

    def test_the_port_paused_longest_comes_first_and_tables_sort(self):
        self.open_example("pfc", "traffic.senders=11", "topology.uplinkRate=1600Gbps",
                          "traffic.size=3MB")
        ports = self.rows("ports.csv")
        for heading, column, factor in (("Paused (µs)", "paused_ns", 1e-3), ("Utilisation (%)",
                                                                             "utilisation", 100),
                                        ("Longest queue (kB)", "max_queue_bytes", 1e-3)):
            if column != "paused_ns":
                self.find_table("Ports").find_element(By.XPATH, f".//button[.='{heading}']").click()
            shown = self.read_table("Ports")
            for row, value in zip(shown,
                                  sorted((float(port[column]) for port in ports), reverse=True),
                                  strict=True):
                self.assert_shows(row[heading], value, factor)
            first = max(ports, key=lambda port: float(port[column]))
            self.assertEqual(shown[0]["Link"], f"{first['node']} to {first['peer']}")
        for shown, row in zip(self.read_table("Time paused by tier"),
                              self.rows("paused-by-tier.csv"), strict=True):
            self.assert_shows(shown["Of their time (%)"], row["paused_share"], 100)

    def test_words_speak_only_of_the_sampled_ports(self):
        text = self.open_example("pfc", "timeSeries.nodes=[0]")
        self.assertGreater(self.summary()["pauses"], 0)
        self.assertIn("Time paused: zero at the 1 sampled port.", text)
        self.assertNotIn("throughout", text)

    def test_time_is_the_runs_own_clock(self):
        flows = [{"src": 0, "dst": 1, "size": "30MB", "start": "1ms"}]
        self.simulate(
            self.write({
                **ONE_FLOW, "flows": flows,
                "faults": [{
                    "at": "2ms",
                    "linkSlow": [0, 2],
                    "rate": "50Gbps"
                }]
            }))
        self.open()
        self.assertEqual(self.list_texts("Sending rate", "axis-title"),
                         ["Time (µs)", "Rate (Gb/s)"])
        rule, = self.list_marks("Sending rate", ".faults")
        self.assertAlmostEqual(self.read_time("Sending rate", rule["x"]), 2000, delta=10)
        self.assertAlmostEqual(self.read_span("Sending rate")[0], 1000, delta=10)

    def test_names_stay_text_and_unfinished_work_is_flagged(self):
        names = (NASTY, "__proto__", "constructor")
        jobs = [{
            "name": name,
            "hosts": 2,
            "iterations": 100,
            "steps": [{
                "compute": "1us"
            }]
        } for name in names]
        traffic = [{"name": name, "kind": "permutation", "size": 100} for name in names]
        flows = [{
            "src": 0,
            "dst": 1,
            "size": size,
            "start": start
        } for size, start in ((100, "0s"), (5000, "0s"), (5000, "19us"))]
        self.simulate(
            self.write({
                **ONE_FLOW, "flows": flows,
                "jobs": jobs,
                "traffic": traffic,
                "stop": "20us"
            }), status=3)
        text = self.open()
        self.assertIn(NASTY, self.browser.title)
        self.assertEqual(self.list_texts("Iteration time", "legend-label")[1:], [*names[1:]])
        self.assertIn("Slowdown by flow size: " + NASTY, self.list_figures())
        self.assertIn("Unfinished (stopped)", text)
        self.assertNotIn("Mean slowdown", text)
        self.assertEqual(len(self.list_marks("Slowdown by flow size: listed flows", "symbol")), 4)

    def test_a_run_with_no_work_has_a_page(self):
        self.simulate(self.write({**ONE_FLOW, "flows": []}))
        self.open()
        self.assertEqual(self.list_figures(), [TOPOLOGY])

    def test_the_timeline_shows_two_jobs_taking_turns(self):
        self.open_example("two-jobs", "runAlone=false")
        bars = self.list_marks("Timeline", "rect")
        self.assertEqual(len(bars), 2 * 10 * 2)
        self.assertLessEqual(bars[19]["right"],
                             bars[39]["left"] + 0.05 * (bars[19]["right"] - bars[19]["left"]))
        self.assertEqual(self.list_texts("Bus bandwidth by size", "axis-title"),
                         ["Size (bytes)", "Bus bandwidth (GB/s)"])

    def test_a_page_says_where_it_shows_only_a_part(self):
        jobs = [{
            "name": f"job {i}",
            "hosts": [i],
            "iterations": 600,
            "steps": [{
                "compute": "1us",
                "jitter": "1us"
            }]
        } for i in range(45)]
        self.simulate(
            self.write({
                "topology": {
                    "kind": "fat-tree",
                    "k": 16
                },
                "jobs": jobs,
                "traffic": {
                    "kind": "permutation",
                    "size": "10KB"
                },
                "timeSeries": {
                    "interval": "1us",
                    "nodes": [1024, 1025, 1026],
                    "flows": True
                }
            }))
        text = self.open()
        self.assertEqual([row["Job"] for row in self.read_table("Jobs")],
                         [job["name"] for job in jobs])
        for note in ("The plots have only the first 40 of 45 jobs", "It is whole only from 0 to ",
                     "only the slowest is drawn", "The distribution is drawn in",
                     "Only the first 39 of 1,024 flows", "a point stands for several nodes",
                     f"of the {len(self.rows('ports.csv')):,} ports that were used",
                     "Only the first 40 of 48 sampled ports", "Each step merges 2 samples"):
            self.assertIn(note, text)
        lines = self.list_marks("Iteration time", "line")
        self.assertEqual(len({(line["stroke"], line["stroke-dasharray"]) for line in lines}), 40)

    def test_a_build_without_vega_has_the_tables(self):
        # The page's files are built as the library builds them, and stand in for its own.
        (self.folder / "helper").symlink_to(ROOT / "helper")
        self.write(
            f"""cmake_minimum_required(VERSION 3.18)
            project(assets LANGUAGES CXX)
            include("{ROOT}/utils/cmake/report-assets.cmake")
            add_library(assets SHARED ${{gpu_rdma_assets}})
            target_compile_features(assets PRIVATE cxx_std_17)""", "CMakeLists.txt")
        for command in (["-GNinja", "-B", "b", "-DGPU_RDMA_VEGA_DIR=OFF"], ["--build", "b"]):
            subprocess.run(["cmake", *command], cwd=self.folder, check=True, capture_output=True)
        plain = {"env": {**os.environ, "LD_PRELOAD": str(self.folder / "b/libassets.so")}}
        self.simulate(
            f"--scenario={EXAMPLES}/link-faults.json", "--sweep=seed=1,2",
            '--set=jobs=[{"hosts": 2, "steps": [{"collective": "all-reduce", "size": 8}]}]',
            **plain)
        for out, tables in (("results", {
                "Runs": 2
        }), ("results/seed=1", {
                "Faults": 4,
                "Calls": 1
        })):
            self.assertIn("built without Vega", self.open(out))
            self.assertEqual(self.list_figures(), [])
            self.assertEqual({title: len(self.read_table(title)) for title in tables}, tables)


class Use(RunTest):

    def test_pointing_gives_a_value_and_a_click_picks_out_its_line(self):
        self.open_example("poisson")
        buckets = self.rows("slowdown-by-size.csv")
        for shown, row in zip(self.read_table("Slowdown by size"), buckets, strict=True):
            self.assert_shows(shown["p95"], row["p95"])
        top = min(self.list_marks("Slowdown by flow size", "symbol"), key=lambda point: point["y"])
        self.assert_shows(
            self.move((top["x"], top["y"])).removeprefix("p99 slowdown "),
            max(float(row["p99"]) for row in buckets))

        self.assertEqual(self.list_texts("Queue length", "axis-title"), ["Time (µs)", "Queue (kB)"])
        peak = max(self.rows("port-series.csv"), key=lambda row: int(row["max_queue_bytes"]))
        start, end = self.read_span("Queue length")
        frame = self.list_marks("Queue length", ".role-axis-domain")[0]
        time = (float(peak["start_ns"]) + float(peak["end_ns"])) / 2e3
        place = (frame["left"] + (frame["right"] - frame["left"]) * (time - start) / (end - start),
                 min(line["top"] for line in self.list_marks("Queue length", "line")))
        name, value = self.move(place).split(": ")
        self.assertEqual(name, f"switch {peak['node']}:{peak['port']} to {peak['peer']}")
        self.assert_shows(value, peak["max_queue_bytes"], 1e-3)

        def list_clear():
            lines = self.list_marks("Queue length", "line")
            return [
                label for label, line in zip(self.list_texts("Queue length", "legend-label"), lines,
                                             strict=True) if line["opacity"] == "1"
            ]

        self.assertEqual(len(list_clear()), 8)
        self.move(place, button="click")
        self.assertEqual(list_clear(), [name])
        entry = self.list_marks("Queue length", ".role-legend-label")[-1]
        self.move((entry["x"], entry["y"]), button="click")
        self.assertEqual(list_clear(), [entry["text"]])

    def test_one_zoom_serves_all_plots_and_outlasts_leaving(self):
        self.open_example("pfc")
        end = self.summary()["simulated_ns"] / 1e3
        self.assert_span(0, end)
        frame = self.list_marks("Sending rate", ".role-axis-domain")[0]
        self.move(
            *((frame["left"] + share * (frame["right"] - frame["left"]), frame["y"] - 50)
              for share in (0.5, 0.4, 0.1)), button="drag")
        self.assert_span(0.1 * end, 0.5 * end)

        first, last = self.find_figure("Time paused").find_elements(By.TAG_NAME, "input")
        for field, text in (last, "400"), (first, "600"):
            field.send_keys(Keys.CONTROL, "a")
            field.send_keys(text, Keys.ENTER)
        self.settle()
        start, until = self.read_span("Time paused")
        self.assertEqual((round(start, -1), round(until, -1)), (400, 600))
        self.browser.get("about:blank")
        self.browser.back()
        self.settle()
        self.assert_span(start, until)
        self.browser.refresh()
        self.settle()
        self.assert_span(start, until)
        self.find_figure("Queue length").find_element(By.TAG_NAME, "button").click()
        self.settle()
        self.assert_span(0, end)

    def test_the_keys_alone_sort_read_pick_and_zoom(self):
        self.open_example("pfc")

        def tab_to(text):
            for _ in range(100):
                self.press(Keys.TAB)
                if self.evaluate(NAME_OF_FOCUS).startswith(text):
                    return
            self.fail(f"Tab does not reach {text}")

        tab_to("Utilisation")
        self.press(Keys.ENTER)
        self.assert_shows(
            self.read_table("Ports")[0]["Utilisation (%)"],
            max(float(row["utilisation"]) for row in self.rows("ports.csv")), 100)

        tab_to("Distribution of queue length")
        self.assert_shows(
            self.press(Keys.RIGHT).removeprefix("Over 0 kB for "),
            1 - float(self.rows("queue-distribution.csv")[0]["time_share"]), 100)
        tab_to("Sending rate")
        ports = defaultdict(list)
        for row in self.rows("port-series.csv"):
            ports[f"{row['node']}:{row['port']} to {row['peer']}"].append(row)
        name, value = self.press(Keys.RIGHT, Keys.RIGHT, Keys.RIGHT, Keys.DOWN).split(": ")
        self.assertEqual(name.split(" ", 1)[1], [*ports][1])
        self.assert_shows(value, ports[[*ports][1]][2]["rate_gbps"])
        self.press(Keys.ENTER)
        self.assertEqual(
            [line["opacity"] == "1" for line in self.list_marks("Sending rate", "line")],
            [i == 1 for i in range(8)])
        tab_to("From")
        self.press("100", Keys.TAB, "300", Keys.ENTER)
        self.assert_span(100, 300)
        self.press(Keys.TAB, Keys.ENTER)
        self.assert_span(0, self.summary()["simulated_ns"] / 1e3)

    def test_a_saved_figure_stands_alone_in_another_program(self):
        self.simulate(f"--scenario={EXAMPLES}/link-faults.json", "--out=my (secret) results")
        self.open("my (secret) results")
        self.evaluate("document.addEventListener('click', event => event.preventDefault())")
        for title in self.list_figures():
            figure = self.find_figure(title)
            link = figure.find_element(By.LINK_TEXT, "Save as SVG")
            link.click()
            text = unquote(link.get_attribute("href").split(",", 1)[1])
            self.assertNotRegex(text, r"secret|file:|url\((?!#)")
            self.write(text, "saved.svg")
            subprocess.run(["rsvg-convert", "saved.svg", "--output=saved.png"], cwd=self.folder,
                           check=True)
            pixels = matplotlib.image.imread(self.folder / "saved.png")
            frame, *bands = self.list_boxes(figure, "svg, .role-legend-band > *")
            self.assertEqual(len(bands), 10 if title == TOPOLOGY else 0)
            for band in bands:
                pixel = pixels[int(band["y"] - frame["top"]), int(band["x"] - frame["left"])]
                self.assertEqual("#" + bytes(round(255 * part) for part in pixel[:3]).hex(),
                                 band["fill"])


class Sweep(BrowserTest):

    def test_twelve_schemes_have_twelve_lines_and_all_their_metrics(self):
        self.simulate(f"--scenario={EXAMPLES}/poisson.json", "--set=traffic.duration=50us",
                      "--set=traffic.cdf=solar-rpc",
                      "--sweep=congestionControl=dcqcn,timely,hpcc,dbcc",
                      "--sweep=traffic.load=0.2,0.4,0.6", "--sweep=seed=1..2")
        self.open()
        for title in "p99 slowdown by flow size", "Distribution of queue length":
            lines = self.list_marks(title, "line")
            self.assertEqual(len({(line["stroke"], line["stroke-dasharray"])
                                  for line in lines}), 12)
            self.assertEqual(self.list_texts(title, "legend-label")[-1], "dbcc, 0.6")
        self.assertEqual(len(self.list_marks("Mean slowdown of flows", "line")), 4)
        self.assertEqual(len(self.list_marks("Mean slowdown of flows", "rule")), 12)

        means = [
            row for row in self.rows("sweep-means.csv")
            if (row["congestionControl"], row["traffic.load"]) == ("dbcc", "0.6")
        ]
        name, *cells = self.read_table("Metrics")[-1].values()
        for cell, row in zip(cells, means, strict=True):
            factor = {
                "simulated_ns": 1e-6
            }.get(row["metric"], 1e-3 if row["metric"].endswith(("_ns", "_bytes")) else 1)
            self.assert_shows(cell, row["mean"], factor)
        first = next(row for row in self.rows("sweep-curves.csv") if row["curve"] == "p95_slowdown")
        self.evaluate("arguments[0].firstChild.focus()",
                      self.find_figure("p95 slowdown by flow size"))
        mean, margin = self.press(Keys.RIGHT).split(": ")[1].split(" ± ")
        self.assert_shows(mean, first["mean"])
        self.assert_shows(margin, float(first["ci95_high"]) - float(first["mean"]))

    def test_titles_differ_and_a_run_links_back(self):
        self.simulate(f"--scenario={EXAMPLES}/pfc.json", "--set=traffic.size=2MB",
                      "--set=flows.0.size=2MB", "--set=timeSeries.flows=true",
                      "--sweep=congestionControl=none,hpcc", "--sweep=topology.delay=1 us,2us")
        self.simulate(self.write(ONE_FLOW), "--out=other")
        self.open("other")
        self.assertEqual(self.browser.find_elements(By.TAG_NAME, "nav"), [])
        titles = {self.browser.title}
        self.open()
        self.assertEqual(len(self.list_marks("Goodput of flow 0", "line")), 4)
        self.assertEqual(len(self.list_marks("Time paused: hosts", "rect")), 4)
        for number in range(4):
            titles.add(self.browser.title)
            self.browser.find_elements(By.LINK_TEXT, "report")[number].click()
            titles.add(self.browser.title)
            self.browser.find_element(By.LINK_TEXT, "Back to the sweep").click()
            self.assertIn("sweep of congestionControl, topology.delay", self.browser.title)
        self.assertEqual(len(titles), 6)

    def test_powers_of_ten_are_apart_and_statuses_stay_whole(self):
        values = ["0", "0.00001", "0.0001", "0.001", "0.01"]
        self.simulate(self.write(ONE_FLOW), "--sweep=lossRate=" + ",".join(values))
        self.open()
        points = self.list_marks("Mean flow completion time", "symbol")
        self.assertGreater(min(b["x"] - a["x"] for a, b in zip(points, points[1:])), 50)
        self.assertEqual(self.list_texts("Mean flow completion time", "axis-label")[:5], values)

        self.simulate(self.write(ONE_FLOW), "--sweep=lossRate=0,0.01,1", status=3)
        self.assertIn("Some runs did not finish", self.open())
        self.assertEqual([row["Status"] for row in self.read_table("Runs")],
                         [row["status"] for row in self.rows("sweep.csv")])
        self.assertEqual(
            self.evaluate(
                """[...arguments[0].querySelectorAll('td:not(.prose)')].filter(cell => {
            const range = new Range();
            range.selectNodeContents(cell);
            return range.getBoundingClientRect().height > 25;
        }).length""", self.find_table("Runs")), 0)
