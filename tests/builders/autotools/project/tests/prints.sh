#!/bin/sh
../calc | grep "the sum is 3"
