// Everything that a test needs.
#pragma once

#include <heddle/atomic.hpp>
#include <heddle/check.hpp>
#include <heddle/choose.hpp>
#include <heddle/cleanup.hpp>
#include <heddle/clock.hpp>
#include <heddle/condition_variable.hpp>
#include <heddle/draw.hpp>
#include <heddle/event.hpp>
#include <heddle/fault.hpp>
#include <heddle/feedback.hpp>
#include <heddle/history.hpp>
#include <heddle/linearizable.hpp>
#include <heddle/link.hpp>
#include <heddle/mutex.hpp>
#include <heddle/network.hpp>
#include <heddle/node.hpp>
#include <heddle/on_exit.hpp>
#include <heddle/partition.hpp>
#include <heddle/queue.hpp>
#include <heddle/require.hpp>
#include <heddle/semaphore.hpp>
#include <heddle/task.hpp>
#include <heddle/task_local.hpp>
#include <heddle/temporal.hpp>
#include <mutex>
