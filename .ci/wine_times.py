"""Asked for another process's times, Wine 8 gives the caller's. Those of its threads are right."""

import psutil


def cpu_times(process):
    threads = process.threads()
    return sum(each.user_time for each in threads), sum(each.system_time for each in threads)


psutil.Process.cpu_times = cpu_times
