"""Wireshark's own dissectors read our captures."""

import subprocess

from support import ProgramTest

BUSY = {
    "topology": {"kind": "star", "hosts": 5},
    "lossRate": 0.005,
    "flows": [{"src": 1, "dst": 0, "size": 500001},
              {"src": 2, "dst": 0, "size": 500002, "verb": "send"},
              {"src": 3, "dst": 0, "size": 500003, "verb": "read"},
              {"src": 4, "dst": 0, "size": 1},
              # Wireshark 4.0 takes a SEND of under 16 bytes for broken NFS.
              {"src": 4, "dst": 0, "size": 17, "verb": "send"},
              {"src": 4, "dst": 0, "size": 0, "verb": "read"}],
    "jobs": [{"hosts": 3, "steps": [{"collective": "all-reduce", "size": 20000}]}],
    "attributes": {"ns3::rdma::Switch::SharedSize": "300KB"},
}
WRITES, SENDS, READS = {"6", "7", "8", "9", "10"}, {"0", "1", "2", "4"}, {"12", "13", "14", "15"}
ACK, CNP, INFINIBAND_CNP = "17", "129", "128"


class Tshark(ProgramTest):
    def decode(self, options, *fields):
        """Returns the fields of each frame at the switch, and checks that none is flagged."""
        self.simulate(self.write(BUSY), "--pcap=5", *options)
        command = ["tshark", "-n", "-r", self.folder / "results/node-5.pcap", "-T", "fields",
                   "-o", "ip.check_checksum:TRUE", "-o", "tcp.desegment_tcp_streams:FALSE"]
        for field in ("_ws.malformed", "ip.checksum.status", *fields):
            command += ["-e", field]
        output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        frames = [line.split("\t") for line in output.splitlines()]
        self.assertEqual([frame for frame in frames if frame[0] or frame[1] == "0"], [])
        return [frame[2:] for frame in frames]

    def test_rocev2_with_pfc(self):
        frames = self.decode([], "infiniband.bth.opcode", "macc.cbfc.pause_time.c3",
                             "infiniband.aeth.syndrome", "ip.dsfield.ecn", "infiniband.reth.dmalen")
        opcodes, pauses, syndromes, ecn, lengths = (set(column) for column in zip(*frames))
        self.assertLessEqual(WRITES | SENDS | READS | {ACK, CNP}, opcodes)
        self.assertLessEqual({"65535", "0"}, pauses)
        self.assertLessEqual({"31", "96"}, syndromes)
        self.assertIn("3", ecn)
        self.assertLessEqual({"500001", "500003"}, lengths)

    def test_rocev2_with_credits_dbcc_and_selective_repeat(self):
        frames = self.decode(["--set=flowControl=credit", "--set=congestionControl=dbcc",
                              "--set=lossRecovery=selective"], "eth.type")
        self.assertEqual({frame[0] for frame in frames}, {"0x0800", "0x88b5"})

    def test_job_tags_and_job_pauses(self):
        options = ["--set=jobControl=jafc", "--set=jobs.0.steps.0.size=3MB",
                   "--set=jobs.0.steps.0.collective=reduce",
                   "--set=jobs.0.steps.0.algorithm=direct",
                   "--set=congestionControl=none", "--set=lossRate=0",
                   "--ns3::rdma::Switch::SharedSize=32MiB"]
        frames = self.decode(options, "eth.type", "infiniband.bth.reserved7")
        self.assertIn(["0x0800", "64"], frames)
        self.assertGreater(self.summary()["job_pauses"], 0)
        self.assertIn("0x88b6", {frame[0] for frame in frames})

    def test_the_headers_and_reports_of_conga_and_conweave(self):
        fabric = '--set=topology={"kind":"leaf-spine","leaves":5,"spines":2,"hostsPerLeaf":1}'
        for balancer, header in (("conga", 2), ("conweave", 6)):
            frames = self.decode([fabric, f"--set=loadBalancing={balancer}"],
                                 "infiniband.bth.opcode", "udp.length")
            # The middle packets of a WRITE have UDP's 8 bytes, a BTH of 12 and a CRC of 4.
            self.assertEqual({int(length) for opcode, length in frames if opcode == "7"},
                             {4096 + 24, 4096 + 24 + header})

    def test_infiniband(self):
        frames = self.decode(["--set=transport=infiniband"], "infiniband.bth.opcode",
                             "infiniband.lrh.dlid")
        opcodes, destinations = (set(column) for column in zip(*frames))
        self.assertLessEqual(WRITES | SENDS | READS | {ACK, INFINIBAND_CNP}, opcodes)
        self.assertEqual(destinations, {"1", "2", "3", "4", "5"})

    def test_ip_over_infiniband(self):
        frames = self.decode(["--set=transport=infiniband", "--set=flows.0.transport=tcp"],
                             "tcp.len")
        self.assertEqual(max(int(frame[0] or 0) for frame in frames), 4096 - 4 - 40)

    def test_uet(self):
        frames = self.decode(["--set=transport=uet"], "udp.dstport", "frame.len", "udp.payload")
        self.assertEqual({port for port, _, _ in frames}, {"4793"})
        self.assertEqual(max(int(length) for _, length, _ in frames), 4096 + 122 - 24)
        self.assertLessEqual({2, 8}, {int(payload[:2], 16) >> 3 for _, _, payload in frames})

    def test_tcp(self):
        frames = self.decode(["--set=transport=iwarp"], "tcp.len")
        self.assertEqual(max(int(frame[0]) for frame in frames), 4096 + 20)
