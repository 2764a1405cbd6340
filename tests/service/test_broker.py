from concurrent.futures import ThreadPoolExecutor

from kombu import Connection


def test_racing_readers_of_the_embedded_broker_get_each_message_whole_and_once(tmp_path):
    options = dict.fromkeys(["data_folder_in", "data_folder_out", "control_folder"], str(tmp_path))
    options["polling_interval"] = 0.001
    sent = [{"number": number, "padding": "x" * 100_000} for number in range(100)]

    def connect():
        transport = "socialrec.jobs.broker:Transport"
        return Connection("filesystem://localhost", transport=transport, transport_options=options)

    def read():
        with connect() as connection, connection.SimpleQueue("jobs", no_ack=True) as queue:
            return list(iter(lambda: queue.get(timeout=30).payload, {"stop": True}))

    with connect() as connection, connection.SimpleQueue("jobs") as queue, ThreadPoolExecutor(3) as pool:
        readers = [pool.submit(read) for _ in range(3)]
        for body in [*sent, *[{"stop": True}] * 3]:
            queue.put(body)
        received = [body for reader in readers for body in reader.result()]
    assert sorted(received, key=lambda body: body["number"]) == sent
