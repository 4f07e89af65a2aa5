/* The names of ARM64's barriers and system registers, as Microsoft's compiler has them. */
#ifndef __WOA_ARM64INTR_H
#define __WOA_ARM64INTR_H

enum {
    _ARM64_BARRIER_OSHLD = 1, _ARM64_BARRIER_OSHST = 2, _ARM64_BARRIER_OSH = 3,
    _ARM64_BARRIER_NSHLD = 5, _ARM64_BARRIER_NSHST = 6, _ARM64_BARRIER_NSH = 7,
    _ARM64_BARRIER_ISHLD = 9, _ARM64_BARRIER_ISHST = 10, _ARM64_BARRIER_ISH = 11,
    _ARM64_BARRIER_LD = 13, _ARM64_BARRIER_ST = 14, _ARM64_BARRIER_SY = 15
};

#ifndef ARM64_SYSREG
#define ARM64_SYSREG(op0, op1, crn, crm, op2) \
    (((op0) & 1) << 14 | ((op1) & 7) << 11 | ((crn) & 15) << 7 | ((crm) & 15) << 3 | ((op2) & 7))
#endif
#define ARM64_FPCR ARM64_SYSREG(3, 3, 4, 4, 0)
#define ARM64_FPSR ARM64_SYSREG(3, 3, 4, 4, 1)
#define ARM64_PMCCNTR_EL0 ARM64_SYSREG(3, 3, 9, 13, 0)
#define ARM64_TPIDR_EL0 ARM64_SYSREG(3, 3, 13, 0, 2)
#define ARM64_TPIDRRO_EL0 ARM64_SYSREG(3, 3, 13, 0, 3)
#define ARM64_CNTFRQ ARM64_SYSREG(3, 3, 14, 0, 0)
#define ARM64_CNTFRQ_EL0 ARM64_CNTFRQ
#define ARM64_CNTVCT ARM64_SYSREG(3, 3, 14, 0, 2)
#define ARM64_CNTVCT_EL0 ARM64_CNTVCT

#endif
